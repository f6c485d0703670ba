package stage_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestLatenessReordersStably(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	index := upTo[event.Index](long)
	for i := range index {
		index[i] = index[i]/3 - event.Index(r.IntN(21))
	}
	want := upTo[int](long)
	slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(index[a], index[b]) })
	p := small()
	s := source.Indexed(p, upTo[int](long), index, source.Lateness(20))
	got := sink.Collect(s)
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, want, got.Values())
	assert.Equal(t, slices.Max(index), s.Stats().Watermark)
}

func TestLatenessHoldsAnEventNoLongerThanItMust(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small()
		f, s := newFeed(p, source.Lateness(5))
		got := record(s)
		wait := start(t, p)
		f.send(10, 0)
		f.send(14, 0)
		assert.Empty(t, got.index())
		f.send(15, 0)
		f.send(10, 0)
		assert.Equal(t, []event.Index{10, 10}, got.index())
		f.send(9, 0)
		assert.ErrorContains(t, wait(), "Chan: row 4: index 9 is late: the highest so far is 15 and the watermark 10: raise source.Lateness")
	})
}

func TestLatenessStopsAtTheQueueLimit(t *testing.T) {
	p := small(stage.QueueLimit(100))
	s, _ := endless(p, source.Lateness(1000))
	sink.Discard(s)
	assert.EqualError(t, p.Run(t.Context()), "Push: row 100: 100 events lie within the allowed lateness: lower it, or raise stage.QueueLimit")
}

func TestLatePolicies(t *testing.T) {
	for want, stray := range map[string]event.Index{"steps back from 2999 to 7": 7, "jumps from 2999 to 9000": 9000} {
		index := upTo[event.Index](long)
		index[3000] = stray
		run := func(policy source.Option) ([]int, int64, error) {
			p := small()
			s := source.Indexed(p, upTo[int](long), index, source.MaxJump(2), policy)
			got := sink.Collect(s)
			err := p.Run(t.Context())
			return got.Values(), s.Stats().Late, err
		}
		_, _, err := run(nil)
		assert.ErrorContains(t, err, "Indexed: row 3000: the index "+want)

		var diverted []tick
		for _, policy := range []source.Option{source.DropLate(), source.OnLate(func(e tick) { diverted = append(diverted, e) })} {
			got, late, err := run(policy)
			require.NoError(t, err)
			assert.Equal(t, slices.Delete(upTo[int](long), 3000, 3001), got)
			assert.EqualValues(t, 1, late)
		}
		assert.Equal(t, []tick{{Index: stray, Value: 3000}}, diverted)
	}
}

func TestMaxJumpOnALiveFeedOfTimes(t *testing.T) {
	opts := []source.Option{source.Times(), source.MaxJump(10 * time.Second), source.DropLate()}
	bubble(t, "allows for silence", func(t *testing.T) {
		p := small()
		f, s := newFeed(p, append(opts, source.ExpectFrom(now()))...)
		got := record(s)
		start(t, p)
		f.send(after(11*time.Second), -1)
		f.send(now(), 1)
		pass(time.Hour)
		f.send(after(time.Hour+11*time.Second), -2)
		f.send(after(time.Hour+10*time.Second), 2)
		assert.Equal(t, []int{1, 2}, got.values())
	})
	bubble(t, "allows for the time that a sensor was held back", func(t *testing.T) {
		p := small()
		readings := make(chan tick, 4)
		go func() {
			defer close(readings)
			for i := range 500 {
				readings <- tick{Index: now(), Value: i}
				time.Sleep(time.Second)
			}
		}()
		s := source.Chan(p, readings, opts...)
		sink.Discard(stage.Workers(s, stage.Spec{}, 1, slowAt(100, new(atomic.Int64))))
		require.NoError(t, p.Run(t.Context()))
		assert.Zero(t, s.Stats().Late)
	})
}

func TestIdleTimeout(t *testing.T) {
	opts := []source.Option{source.Times(), source.Lateness(2 * time.Second), source.IdleTimeout(5 * time.Second), source.DropLate()}
	bubble(t, "moves the watermark with the clock", func(t *testing.T) {
		p := small()
		f, s := newFeed(p, opts...)
		got := record(s)
		start(t, p)
		pass(time.Minute)
		assert.EqualValues(t, int64(math.MinInt64), s.Stats().Watermark, "there is no highest index yet")
		f.send(after(0), 1)
		pass(5*time.Second - 1)
		assert.Empty(t, got.values())
		pass(1)
		assert.Equal(t, []int{1}, got.values())
		pass(5 * time.Second)
		assert.Equal(t, after(8*time.Second), s.Stats().Watermark)
		f.send(after(7*time.Second), -1)
		f.send(after(8*time.Second), 2)
		assert.Equal(t, []int{1, 2}, got.values())
		assert.EqualValues(t, 1, s.Stats().Late)
	})
	bubble(t, "frees a join from a feed that never speaks", func(t *testing.T) {
		p := small()
		_, mute := newFeed(p, append(opts, source.ExpectFrom(now()))...)
		got := record(operators.AsOf(source.Ticker(p, time.Second), mute))
		start(t, p)
		pass(time.Minute)
		assert.Len(t, got.values(), 57)
	})
	bubble(t, "does not count being held back", func(t *testing.T) {
		p := small()
		s, _ := endless(p, source.Times(), source.IdleTimeout(time.Second))
		got := record(operators.Take(stage.Workers(s, stage.Spec{}, 1, slowAt(100, new(atomic.Int64))), long))
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, upTo[int](long), got.values())
	})
}

func TestDropOldest(t *testing.T) {
	for _, n := range []int{1, 10} {
		bubble(t, strconv.Itoa(n), func(t *testing.T) {
			p := small()
			f, s := newFeed(p, source.DropOldest(n))
			got := recordSlowly(s, time.Second)
			wait := start(t, p)
			for i := range 500 {
				f.send(event.Index(i), i)
			}
			require.Zero(t, time.Since(epoch), "the producer never waited")
			pass(time.Minute)
			want := append([]int{0, 1}, upTo[int](500)[500-n:]...) // one in the sink, one on the edge
			assert.Equal(t, want, got.values())
			assert.EqualValues(t, 500-len(want), s.Stats().Dropped)
			close(f)
			assert.NoError(t, wait())
		})
	}
}

func TestDropOldestAccountsForEveryEvent(t *testing.T) {
	for _, opt := range []source.Option{nil, source.OnArrival(), source.Lateness(50)} {
		p := small()
		s := source.Indexed(p, upTo[int](long), upTo[event.Index](long), source.DropOldest(3), opt)
		got := sink.Collect(operators.Zip(s, operators.Map(s, same)))
		require.NoError(t, p.Run(t.Context()))
		n := len(got.Values())
		assert.EqualValues(t, long-n, s.Stats().Dropped)
		assert.Equal(t, long-1, got.Values()[n-1].A)
		assert.IsIncreasing(t, got.Index())
	}
}

func TestMemoryIsGivenBackAfterABurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const burst = 100_000
		before := liveHeap()
		p := stage.NewPipeline()
		f, s := newFeed(p, source.Lateness(10))
		sink.Discard(s)
		start(t, p)
		for i := range burst {
			f <- tick{Value: i}
		}
		f.send(10, 0)
		require.EqualValues(t, burst, s.Stats().Out)
		assert.Less(t, liveHeap()-before, int64(burst*4))
	})
}
