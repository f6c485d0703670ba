package keyed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	number  = event.Keyed[int, int]
	counter = Key[int, int]
)

func roomy() Config {
	return Config{Workers: 1, MaxKeys: Most, MaxTimers: Most, MaxHeld: Most, Idle: Never}
}

// crowd returns events of a few busy keys and many rare ones, seven to an index.
func crowd(seed uint64, n int) (index []event.Index, values []number) {
	r := rand.New(rand.NewPCG(seed, 1))
	for i := range n {
		index, values = append(index, event.Index(i/7)), append(values, number{Key: r.IntN(1 << r.IntN(12)), Value: r.IntN(1 << 20)})
	}
	return index, values
}

// run returns what a rule emits for one crowd or two. With a folder, the run is suspended
// and resumed a few times, with other workers each time.
func run(t *testing.T, c Config, r Rule[int, int], n int, dir string) (out []event.Event[number], err error) {
	for done := false; !done && err == nil; {
		opts := []stage.Option{stage.BatchSize(3000)}
		if dir != "" {
			opts, c.Workers = append(opts, stage.Checkpoints(dir, time.Hour)), c.Workers%3+1
		}
		p := stage.NewPipeline(opts...)
		input := func(seed uint64) stage.Stream[number] {
			index, values := crowd(seed, n)
			return source.Indexed(p, values, index)
		}
		var results stage.Stream[number]
		if r.OnRight.in == nil {
			results = One(input(1), stage.Spec{}, c, r)
		} else {
			results = Two(input(1), input(2), stage.Spec{}, c, r)
		}
		stage.Sink(results, stage.Spec{State: stage.Stateless()}, func(_ context.Context, in *stage.Reader[number]) error {
			b, err := in.Next()
			for ; err == nil; b, err = in.Next() {
				for i := range b.Len() {
					if out = append(out, b.At(i)); dir != "" && len(out)%(n/4) == 0 {
						p.Suspend()
					}
				}
			}
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		})
		err = p.Run(t.Context())
		done = p.Completed()
	}
	return out, err
}

func TestTheEngineEqualsAMap(t *testing.T) {
	const n = 40_000
	for _, idle := range []int64{Never, 0, 300} {
		type entry struct {
			count, place int
			last         event.Index
		}
		var want []event.Event[number]
		index, values := crowd(1, n)
		keys := map[int]entry{}
		for i, v := range values {
			e, known := keys[v.Key]
			if !known || idle != Never && index[i]-e.last > event.Index(idle) {
				e = entry{place: i}
			}
			e.count, e.last = e.count+1, index[i]
			if idle != Never {
				e.place = i
			}
			keys[v.Key] = e
			want = append(want, event.Event[number]{Index: index[i], Value: number{Key: v.Key, Value: e.count}})
			if v.Value%4 == 0 {
				delete(keys, v.Key)
			}
		}
		for _, key := range slices.SortedFunc(maps.Keys(keys), func(a, b int) int { return cmp.Compare(keys[a].place, keys[b].place) }) {
			if e := keys[key]; idle == Never || index[n-1]-e.last <= event.Index(idle) {
				want = append(want, event.Event[number]{Index: index[n-1], Value: number{Key: key, Value: -e.count}})
			}
		}

		c := roomy()
		c.Idle = idle
		for _, dir := range []string{"", t.TempDir()} {
			got, err := run(t, c, Rule[int, int]{
				OnEvent: Each(func(k *counter, v int) {
					*k.State()++
					k.Emit(*k.State())
					if v%4 == 0 {
						k.Forget()
					}
				}),
				OnEnd: func(k *counter) { k.Emit(-*k.State()) },
			}, n, dir)
			require.NoError(t, err)
			require.Equal(t, want, got, "idle %d", idle)
		}
	}
}

// restless does all that a rule can, as its state dictates. Timers set timers, also for
// the index at which they fire, and some set off more results than a log holds.
func restless() Rule[int, int] {
	act := func(k *counter, v int) {
		s := k.State()
		*s = int(uint32(*s*31+v) * 2654435761 >> 8)
		switch *s % 16 {
		case 0, 1, 2, 3:
			k.SetTimer(k.Now() + event.Index(*s>>4%5))
		case 4:
			k.SetTimer(k.Now() + 400)
			k.SetTimer(k.Now() + 1)
		case 5:
			k.CancelTimer(k.Now() + 1)
		case 6:
			k.CancelTimers()
		case 7:
			return
		}
		for range 1 + bit(*s%20_011 == 0)*maxEntries {
			k.Emit(*s)
		}
	}
	onEvent := Each(func(k *counter, v int) {
		act(k, v)
		Partners(&k.Cursor, func(_ event.Index, partner *int) { *k.State() ^= *partner })
		if v%3 == 0 {
			k.Hold()
		}
	})
	return Rule[int, int]{
		OnEvent: onEvent, OnRight: onEvent, OnRelease: Each(act),
		OnTimer: func(k *counter) { act(k, 1) }, OnIdle: func(k *counter) { act(k, 2) }, OnEnd: func(k *counter) { act(k, 3) },
	}
}

func TestWorkersAndRestartsChangeNothing(t *testing.T) {
	const n = 20_000
	for _, idle := range []int64{Never, 9} {
		c := roomy()
		c.Idle, c.Hold = idle, &[2]int64{3, 20}
		want, err := run(t, c, restless(), n, "")
		require.NoError(t, err)
		require.Greater(t, len(want), 2*n+maxEntries)
		for i, dir := range []string{"", "", t.TempDir()} {
			c.Workers = 2 + 5*i
			got, err := run(t, c, restless(), n, dir)
			require.NoError(t, err)
			require.True(t, slices.Equal(want, got), "idle %d, run %d", idle, i)
		}
	}
}

func TestWorkersFailWhereOneWould(t *testing.T) {
	endless := restless()
	endless.OnTimer = func(k *counter) { k.SetTimer(k.Now()) }
	picky := restless()
	picky.OnIdle = func(k *counter) { k.Blame(errors.New("too quiet")) }
	for want, c := range map[string]struct {
		limit func(*Config)
		rule  Rule[int, int]
	}{
		"limit of 500 keys":       {func(c *Config) { c.MaxKeys = 500 }, restless()},
		"limit of 100 timers":     {func(c *Config) { c.MaxTimers = 100 }, restless()},
		"limit of 70 events":      {func(c *Config) { c.MaxHeld = 70 }, restless()},
		"more than 90 timers for": {func(c *Config) { c.MaxTimers = 90 }, endless},
		"too quiet":               {func(c *Config) { c.Idle = 900 }, picky},
	} {
		config := roomy()
		config.Hold = &[2]int64{3, 20}
		c.limit(&config)
		_, alone := run(t, config, c.rule, 20_000, "")
		require.ErrorContains(t, alone, want)
		config.Workers = 3
		_, together := run(t, config, c.rule, 20_000, "")
		assert.EqualError(t, together, alone.Error())
	}
}

func TestAStageThatWasStoppedInARoundCanBeLoaded(t *testing.T) {
	c := roomy()
	c.Workers = 3
	p := stage.NewPipeline()
	index, values := crowd(1, 20_000)
	wire := func(s stage.Stream[number]) *Engine {
		e := New(stage.Spec{}, c, func() Rule[int, int] {
			return Rule[int, int]{OnTimer: func(*counter) {}, OnEvent: Each(func(k *counter, _ int) {
				k.SetTimer(k.Now() + 5000)
				if k.Now() == 100 {
					k.Fail(stage.ErrStopped)
				}
			})}
		})
		Input(e, s)
		e.Run()
		return e
	}
	stopped, next := wire(source.Indexed(p, values, index)), wire(stage.Stream[number]{})
	_ = p.Run(t.Context()) // how it ends is not at issue
	require.NoError(t, errors.Join((*savedEngine)(stopped).CheckState(), (*savedEngine)(next).CheckState()))
	require.NoError(t, newShelf(t).save(stopped).load(next))
	assert.Greater(t, next.workers.total.timers, 100)
}

func TestOnlyAnEventFindsItsKeyNew(t *testing.T) {
	got, err := run(t, roomy(), Rule[int, int]{
		OnEvent: Each(func(k *counter, _ int) { k.SetTimer(k.Now()) }),
		OnTimer: func(k *counter) { k.Emit(bit(k.IsNew())) },
	}, 2000, "")
	require.NoError(t, err)
	require.NotEmpty(t, got)
	assert.False(t, slices.ContainsFunc(got, func(e event.Event[number]) bool { return e.Value.Value == 1 }))
}

func TestAKeyThatHoldsEventsCannotBeForgotten(t *testing.T) {
	c := roomy()
	c.Hold = &[2]int64{3, 3}
	hasty := Each(func(k *counter, _ int) {
		k.Hold()
		k.Forget()
	})
	_, err := run(t, c, Rule[int, int]{OnEvent: hasty, OnRight: hasty, OnRelease: Each(func(*counter, int) {})}, 100, "")
	assert.ErrorContains(t, err, "forgotten while it holds events")
}

// ofKeys returns an engine that has seen so many keys, one at each index.
func ofKeys(t *testing.T, c Config, keys int) *Engine {
	p := stage.NewPipeline()
	values := make([]number, keys)
	for i := range values {
		values[i].Key = i
	}
	e := New(stage.Spec{}, c, func() Rule[int, int] { return Rule[int, int]{OnEvent: Each(func(*counter, int) {})} })
	Input(e, source.Slice(p, values))
	e.Run()
	require.NoError(t, p.Run(context.Background()))
	require.NoError(t, (*savedEngine)(e).CheckState())
	return e
}

func TestSlotsAreUsedAgain(t *testing.T) {
	c := roomy()
	c.Idle = 9
	s := ofKeys(t, c, 100_000).shards[0]
	assert.Equal(t, 9, s.keyCount())
	assert.Len(t, s.pages, 1)
	assert.LessOrEqual(t, len(s.index.cells), 128)
}

func TestLoadingKeepsTheLimit(t *testing.T) {
	c := roomy()
	kept := newShelf(t).save(ofKeys(t, c, 3))
	require.NoError(t, kept.load(ofKeys(t, c, 0)))
	data := kept.parts[0].Where.Data
	for n := range data {
		kept.parts[0].Where.Data = data[:n]
		assert.Error(t, kept.load(ofKeys(t, c, 0)), "cut off at %d", n)
	}
	kept.parts[0].Where.Data, c.MaxKeys = data, 2
	assert.ErrorContains(t, kept.load(ofKeys(t, c, 0)), "operators.MaxKeys")
}

func check[K comparable, S any](start func(K) S) error {
	c := roomy()
	c.UserState = true
	e := New(stage.Spec{}, c, func() Rule[S, int] {
		return Rule[S, int]{Start: ByKey(start), OnEvent: Each(func(*Key[S, int], int) {})}
	})
	Input(e, stage.Stream[event.Keyed[K, int]]{})
	e.Run()
	return (*savedEngine)(e).CheckState()
}

func TestWhatAnEngineCannotSave(t *testing.T) {
	assert.NoError(t, check[time.Time, int](nil))
	assert.ErrorContains(t, check[struct{ p *int }, int](nil), "compared by its address")
	assert.ErrorContains(t, check[int, func()](nil), "cannot be saved")
	assert.NoError(t, check(func(key string) int { return int(key[0]) }))
}

func TestARuleOfOtherTypesIsRefused(t *testing.T) {
	assert.PanicsWithValue(t, fmt.Sprintf("keyed: a %T stands in the place of a %T", "", 0), func() {
		One(stage.Stream[event.Keyed[int, string]]{}, stage.Spec{}, roomy(), Rule[int, int]{OnEvent: Each(func(*counter, int) {})})
	})
}
