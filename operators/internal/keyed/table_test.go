package keyed

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// reloaded returns a fresh table that was loaded with what t saved.
func reloaded[K comparable, S any](t *testing.T, table *Table[K, S]) *Table[K, S] {
	data, err := codec.Marshal(table)
	require.NoError(t, err)
	fresh := NewTable[K, S](table.limit, table.idle)
	require.NoError(t, codec.Unmarshal(data, fresh))
	return fresh
}

func TestATableEqualsAMap(t *testing.T) {
	type entry struct {
		count, place int
		last         event.Index
	}
	for _, idle := range []int64{Never, 0, 300} {
		r := rand.New(rand.NewPCG(1, uint64(idle)))
		table, want := NewTable[int, int](Most, idle), map[int]entry{}
		alive := func(key int, now event.Index) bool {
			e, ok := want[key]
			return ok && (idle == Never || now-e.last <= event.Index(idle))
		}
		for i := range 60_000 {
			key, now := r.IntN(1<<r.IntN(13)), event.Index(i/7)
			table.Expire(now)
			require.Equal(t, alive(key, now), table.Find(key) != nil)
			if !alive(key, now) {
				want[key] = entry{place: i}
			}
			slot, fresh, err := table.Touch(key, now)
			require.NoError(t, err)
			e := want[key]
			require.True(t, fresh == (e.count == 0) && slot.State == e.count)
			slot.State++
			e.count, e.last = e.count+1, now
			if idle != Never {
				e.place = i
			}
			want[key] = e
			if r.IntN(4) == 0 {
				table.Remove(slot)
				delete(want, key)
			}
			if i%5000 == 0 {
				table = reloaded(t, table)
				slots := slices.Collect(table.All())
				require.Len(t, slots, table.Len())
				require.True(t, slices.IsSortedFunc(slots, func(a, b *Slot[int, int]) int { return cmp.Compare(want[a.Key].place, want[b.Key].place) }))
			}
		}
	}
}

func TestSlotsAreUsedAgain(t *testing.T) {
	table := NewTable[int, int](Most, 9)
	for i := range 100_000 {
		table.Expire(event.Index(i))
		_, _, err := table.Touch(i, event.Index(i))
		require.NoError(t, err)
	}
	assert.Equal(t, 10, table.Len())
	assert.Len(t, table.slots.pages, 1)
	assert.LessOrEqual(t, len(table.index.cells), 128)
}

func TestWhatATableCannotSave(t *testing.T) {
	assert.NoError(t, NewTable[time.Time, int](1, Never).CheckState())
	assert.ErrorContains(t, NewTable[struct{ p *int }, int](1, Never).CheckState(), "compared by its address")
	assert.ErrorContains(t, NewTable[int, func()](1, Never).CheckState(), "cannot be saved")

	picky := func(key string) int { return int(key[0]) }
	assert.NoError(t, NewTable[string, int](1, Never).OfUser(picky).CheckState())
}

func TestLoadingKeepsTheLimit(t *testing.T) {
	table := NewTable[int, int](3, Never)
	for key := range 3 {
		_, _, err := table.Touch(key, 0)
		require.NoError(t, err)
	}
	data, err := codec.Marshal(table)
	require.NoError(t, err)
	assert.ErrorContains(t, codec.Unmarshal(data, NewTable[int, int](2, Never)), "operators.MaxKeys")
	for n := range data {
		assert.Error(t, codec.Unmarshal(data[:n], NewTable[int, int](3, Never)), "cut off at %d", n)
	}
}
