package keyed

import (
	"context"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/checkpoints/image"
	"github.com/braid/braid/internal/checkpoints/vault"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// shelf holds the checkpoints of one engine.
type shelf struct {
	t       *testing.T
	dir     string
	folder  *vault.Vault
	head    []byte
	parts   []image.Part
	written int64 // for the last
}

func newShelf(t *testing.T) *shelf {
	s := &shelf{t: t, dir: t.TempDir()}
	folder, err := vault.OpenAlone(t.Context(), vault.Folder(s.dir))
	require.NoError(t, err)
	t.Cleanup(folder.Close)
	s.folder = folder
	return s
}

func (s *shelf) save(e *Engine) *shelf {
	state := &saved{(*savedEngine)(e)}
	parts, _, err := state.SaveParts(s.folder)
	require.NoError(s.t, err)
	s.head, err = codec.Marshal(state)
	require.NoError(s.t, err)
	m := image.Image{Stages: []image.Stage{{Parts: parts}}}
	sections, err := m.Sections(nil)
	require.NoError(s.t, err)
	s.written, err = s.folder.Write(sections, m.Files())
	require.NoError(s.t, err)
	require.NoError(s.t, s.folder.Tidy())
	var copied image.Image
	require.NoError(s.t, codec.Unmarshal(sections[0], &copied))
	s.parts = copied.Stages[0].Parts
	return s
}

func (s *shelf) load(e *Engine) error {
	state := &saved{(*savedEngine)(e)}
	require.NoError(s.t, codec.Unmarshal(s.head, state))
	return state.LoadParts(s.parts, s.folder, new(codec.Evolution))
}

func (s *shelf) size() (files int, bytes int64) {
	entries, err := os.ReadDir(s.dir)
	require.NoError(s.t, err)
	for _, entry := range entries {
		info, err := entry.Info()
		require.NoError(s.t, err)
		bytes += info.Size()
	}
	return len(entries), bytes
}

// byHand is an engine that a test feeds, outside any run.
type byHand[S any] struct{ *Engine }

func newByHand[S any](t *testing.T, c Config, start func(int) S, onEvent func(*Key[S, int], int)) byHand[S] {
	p := stage.NewPipeline()
	c.UserState = true
	e := New(stage.Spec{}, c, func() Rule[S, int] { return Rule[S, int]{Start: ByKey(start), OnEvent: Each(onEvent)} })
	Input(e, source.Slice(p, []number{}))
	e.Run()
	require.NoError(t, p.Run(t.Context()))
	require.NoError(t, (*savedEngine)(e).CheckState())
	e.ctx = context.Background()
	return byHand[S]{e}
}

func (h byHand[S]) feed(t *testing.T, n int, next func(i int) number) {
	values := make([]number, n)
	for i := range values {
		values[i] = next(i)
	}
	index := slices.Repeat([]event.Index{h.lastEvent + 1}, n)
	require.NoError(t, h.Feed(untyped.Batch{Index: index, Values: untyped.SliceOf(untyped.TypeOf[number](), values)}))
}

func (h byHand[S]) contents() (all []event.Keyed[int, S]) {
	for key, state := range All[int, S](h.Engine) {
		all = append(all, event.Keyed[int, S]{Key: key, Value: *state})
	}
	return all
}

type wide [24]int64

func wideEngine(t *testing.T) byHand[wide] {
	return newByHand(t, roomy(), nil, func(k *Key[wide, int], v int) {
		if k.State()[v%24] += int64(v); v < 0 {
			k.Forget()
		}
	})
}

func TestCheckpointsStayInProportionToTheChanges(t *testing.T) {
	const keys, changes = 20_000, 200
	r := rand.New(rand.NewPCG(1, 1))
	for name, next := range map[string]func(round, i int) number{
		"any keys": func(int, int) number { return number{Key: r.IntN(keys), Value: r.IntN(99)} },
		"the same": func(_, i int) number { return number{Key: i, Value: 1} },
		"a few":    func(round, _ int) number { return number{Key: round, Value: 1} },
		"new keys": func(round, i int) number { return number{Key: keys + round*changes + i, Value: 1} },
		"that pass": func(round, i int) number {
			return number{Key: round*changes/2 + i/2 + i%2*keys, Value: 24 * (i%2*2 - 1)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			e, kept := wideEngine(t), newShelf(t)
			e.feed(t, keys, func(i int) number { return number{Key: i, Value: i} })
			perKey := kept.save(e.Engine).written / keys
			for round := range 300 {
				e.feed(t, changes, func(i int) number { return next(round, i) })
				whole := perKey * int64(e.Len())
				require.Less(t, kept.save(e.Engine).written, whole/20, "round %d", round)
				files, bytes := kept.size()
				require.Less(t, bytes, 3*whole, "round %d", round)
				require.Less(t, files, 3*filesWanted, "round %d", round)
				if round%60 == 59 { // and it goes on from what it has loaded
					loaded := wideEngine(t)
					require.NoError(t, kept.load(loaded.Engine))
					require.True(t, slices.Equal(e.contents(), loaded.contents()), "round %d", round)
					e = loaded
				}
			}
		})
	}
}

func TestKeysThatComeToShareMemoryShareItAfterARestart(t *testing.T) {
	type state = struct{ count *int }
	var first *int
	wire := func() byHand[state] {
		return newByHand(t, roomy(), nil, func(k *Key[state, int], share int) {
			k.State().count = new(7)
			if share == 1 {
				k.State().count = first
			} else if first == nil {
				first = k.State().count
			}
		})
	}
	e, kept := wire(), newShelf(t)
	e.feed(t, 20_000, func(i int) number { return number{Key: i} })
	whole := kept.save(e.Engine).written
	for _, share := range []int{0, 1, 1, 0} {
		e.feed(t, 1, func(int) number { return number{Key: 19_999, Value: share} })
		loaded := wire()
		require.NoError(t, kept.save(e.Engine).load(loaded.Engine))
		assert.Equal(t, share == 1, Find[int, state](loaded.Engine, 0).count == Find[int, state](loaded.Engine, 19_999).count)
		assert.Equal(t, 20_000, loaded.Len())
	}
	kept.save(e.Engine)
	e.feed(t, 1, func(int) number { return number{Key: 5} })
	assert.Less(t, kept.save(e.Engine).written, whole/20, "they are saved apart again")
}

func TestWhatAllKeysShareIsKept(t *testing.T) {
	type state = struct {
		table *[100]int
		n     int
	}
	wire := func() byHand[state] {
		table := new([100]int)
		return newByHand(t, roomy(), func(int) state { return state{table: table} }, func(k *Key[state, int], v int) {
			k.State().n++
			if v > 0 { // so no key that remains has been touched
				k.State().table[0] = v
				k.Forget()
			}
		})
	}
	e, kept := wire(), newShelf(t)
	e.feed(t, 5000, func(i int) number { return number{Key: i} })
	kept.save(e.Engine)
	for key, v := range []int{0, 9} { // the record of key 0, which has the table, is struck out
		e.feed(t, 1, func(int) number { return number{Key: key, Value: v} })
		loaded := wire()
		require.NoError(t, kept.save(e.Engine).load(loaded.Engine))
		assert.True(t, assert.ObjectsAreEqual(e.contents(), loaded.contents()))
		assert.Same(t, Find[int, state](loaded.Engine, 0).table, Find[int, state](loaded.Engine, 4999).table)
	}
}
