package operators_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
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
	"github.com/braid/braid/window"
)

type upload = event.Keyed[int, event.Event[float64]]

func uploads(times ...event.Index) (all []upload) {
	for i, at := range times {
		all = append(all, upload{Value: event.Event[float64]{Index: at, Value: float64(i + 1)}})
	}
	return all
}

// disorderly returns the readings of three devices, in the order of their arrival. Sums of them depend on their order.
func disorderly(r *rand.Rand, n int, unit event.Index, pace int) (all []upload) {
	var clocks [3]event.Index
	for range n {
		key := r.IntN(len(clocks))
		if clocks[key] += event.Index(r.IntN(pace + 1)); r.IntN(1000/pace) == 0 {
			clocks[key] += event.Index(r.IntN(300))
		}
		at := clocks[key]
		switch chance := r.IntN(1000); {
		case chance < 200:
			at -= event.Index(r.IntN(150))
		case chance < 202:
			at += event.Index(r.IntN(20_000))
		}
		value := math.Ldexp(r.NormFloat64(), r.IntN(40))
		if r.IntN(30) == 0 {
			value = nan
		}
		all = append(all, upload{Key: key, Value: event.Event[float64]{Index: at * unit, Value: value}})
	}
	return all
}

type barOfKey struct {
	key        int
	start, end event.Index
}

// lastRevisions checks the counts of some revisions, and returns the bits of those that stand.
func lastRevisions(t *testing.T, revisions []event.Keyed[int, operators.Revision[float64]]) map[barOfKey]string {
	last, counts := map[barOfKey]string{}, map[barOfKey]int{}
	for _, r := range revisions {
		bar := barOfKey{r.Key, r.Value.Start, r.Value.End}
		if r.Value.Withdrawn() {
			require.Contains(t, last, bar)
			delete(last, bar)
			continue
		}
		require.Equal(t, counts[bar], r.Value.N)
		last[bar], counts[bar] = fmt.Sprintf("%x", r.Value.Value), r.Value.N+1
	}
	return last
}

// requireLaw holds the last revisions to the bars of each key's sorted events, without those that were too late.
func requireLaw(t *testing.T, all []upload, buckets operators.Buckets, f window.Func[float64, float64], keep event.Index, shared []operators.Option, own ...operators.Option) {
	t.Helper()
	p := stage.NewPipeline()
	bars, tooLate := operators.ReviseByKey(source.Slice(p, all), buckets, f, keep, append(own, shared...)...)
	revisions, late := sink.Collect(bars), sink.Collect(tooLate)
	require.NoError(t, p.Run(t.Context()))

	byKey, highest, refused := map[int][]event.Event[float64]{}, map[int]event.Index{}, late.Index()
	for row, u := range all {
		if len(refused) > 0 && refused[0] == event.Index(row) {
			require.Greater(t, highest[u.Key]-u.Value.Index, keep)
			refused = refused[1:]
			continue
		}
		byKey[u.Key], highest[u.Key] = append(byKey[u.Key], u.Value), max(highest[u.Key], u.Value.Index)
	}
	require.Less(t, len(late.Index()), len(all)/4)
	want := map[barOfKey]string{}
	for key, events := range byKey {
		slices.SortStableFunc(events, func(a, b event.Event[float64]) int { return cmp.Compare(a.Index, b.Index) })
		p := stage.NewPipeline()
		keyed := operators.KeyBy(source.Seq(p, slices.Values(events), source.Times()), func(v float64) (int, float64) { return key, v })
		plain, periods := sink.Collect(operators.ResampleByKey(keyed, buckets, f, shared...)), sink.Collect(operators.ResamplePeriodsByKey(keyed, buckets, f, shared...))
		require.NoError(t, p.Run(t.Context()))
		for i, bar := range periods.Values() {
			want[barOfKey{key, bar.Value.Start, plain.Index()[i]}] = fmt.Sprintf("%x", plain.Values()[i].Value)
		}
	}
	got := lastRevisions(t, revisions.Values())
	for bar, bits := range want {
		if got[bar] != bits {
			require.Failf(t, "a bar differs", "%+v is %q, not %s", bar, got[bar], bits)
		}
	}
	require.Equal(t, len(want), len(got))
}

func TestTheLastRevisionsAreTheBarsOfSortedEvents(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	functions := []window.Func[float64, float64]{
		window.ExpandingSum(), window.ExpandingStd(), window.ExpandingKurt(), window.Last[float64](), window.EwMean(window.BySpan(5)), window.RollingMedian(7),
	}
	for seed := range 150 {
		r := seeded(seed)
		unit, width, step := event.Index(1), event.Index(1+r.IntN(60)), event.Index(1+r.IntN(20))
		var shared []operators.Option
		sometimes := func(opts ...operators.Option) {
			shared = append(shared, append(opts, operators.Option{})[r.IntN(len(opts)+1)])
		}
		buckets, own := operators.Sessions(step), operators.CloseAfter(event.Index(r.IntN(6)))
		switch seed % 6 {
		case 0:
			buckets = operators.Every(width)
		case 1:
			unit, buckets = event.Index(time.Hour), operators.Daily(berlin)
			if seed%4 == 1 {
				buckets = operators.EveryDuring(3*time.Hour, operators.Schedule{Zone: berlin, Open: "09:00", Close: "17:00"})
			}
		case 2, 3, 4:
			buckets = operators.Sliding(width, step)
		}
		if seed%6 != 5 {
			sometimes(operators.IncludeEnd())
		}
		if seed%6 >= 2 && seed%6 < 5 {
			sometimes(operators.Origin(event.Index(3)))
			sometimes(operators.FlushAll())
		} else if seed%5 == 0 {
			shared, own = append(shared, operators.DropPartial()), operators.Option{}
		}
		if r.IntN(2) == 0 {
			own = operators.Workers(2)
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			requireLaw(t, disorderly(r, 1500, unit, 1+r.IntN(12)), buckets, functions[r.IntN(len(functions))], unit*event.Index(100+r.IntN(100)), shared, own)
		})
	}
}

// The limit on what is held is far below the events of one bar.
func TestALongBarHoldsOnlyWhatItKeeps(t *testing.T) {
	for i, buckets := range []operators.Buckets{operators.Every(event.Index(15_000)), operators.Sessions(event.Index(400))} {
		f := []window.Func[float64, float64]{window.EwMean(window.BySpan(5000)), window.ExpandingStd()}[i]
		requireLaw(t, disorderly(seeded(i), 120_000, 1, 1), buckets, f, 140, nil, operators.MaxHeld(9000))
	}
}

func TestALongBarGoesOnAfterARestart(t *testing.T) {
	all := disorderly(seeded(3), 30_000, 1, 1)
	wire := func(p pipeline) *sink.Collected[event.Keyed[int, operators.Revision[float64]]] {
		slow := operators.Map(source.Slice(p, all), func(u upload) upload { time.Sleep(time.Millisecond); return u })
		bars, tooLate := operators.ReviseByKey(slow, operators.Every(3000), window.ExpandingStd(), 140)
		sink.Discard(tooLate)
		return sink.Collect(bars)
	}
	synctest.Test(t, func(t *testing.T) {
		p, restart := stage.NewPipeline(), restarts(t)
		want := wire(p)
		require.NoError(t, p.Run(t.Context()))
		for {
			p = restart()
			got := wire(p)
			if completes(t, p, 2*time.Second) {
				assert.Equal(t, show(slices.Collect(want.All())), show(slices.Collect(got.All())))
				return
			}
		}
	})
}

func revisedSums(all []upload, buckets operators.Buckets, keep int, opts ...operators.Option) func(pipeline) stage.Stream[operators.Revision[float64]] {
	return func(p pipeline) stage.Stream[operators.Revision[float64]] {
		bars, _ := operators.ReviseByKey(source.Slice(p, all), buckets, window.ExpandingSum(), keep, opts...)
		return operators.Map(bars, func(bar event.Keyed[int, operators.Revision[float64]]) operators.Revision[float64] { return bar.Value })
	}
}

func TestAWildTimestampMakesNothingTooLate(t *testing.T) {
	const wild = 1_000_000
	every := operators.Every(10)
	gives(t, "2:{0 10 0 3} 4:{0 10 1 7} 5:{10 20 0 5} 6:{20 30 0 6} 6:{1000000 1000010 0 3}", revisedSums(uploads(1, 2, wild, 3, 11, 21), every, 10))
	gives(t, "3:{0 10 0 5} 4:{10 20 0 4} 4:{1000000 1000010 0 1}", revisedSums(uploads(wild, 2, 3, 11), every, 10))
	// Two in a row are the device's new time.
	fails(t, revisedSums(uploads(1, 2, wild, wild+1, 3), every, 10), "at index 4: key \"0\": the event of 3 is too late, as it is more than 10 behind the key's clock, 1000001")
	fails(t, revisedSums(uploads(1, 2, highest), every, 10), "would overflow")
}

func TestASilentKey(t *testing.T) {
	all := uploads(1, 100, 101, 102, 103, 2, 104, 105, 106, 107, 108, 109, 3)
	for i := range all {
		all[i].Key = int(all[i].Value.Index / 100)
	}
	every, rest := operators.Every(10), " 13:{100 110 0 71} "
	gives(t, "2:{0 10 0 1} 7:{0 10 1 7}"+rest+"13:{0 10 2 20}", revisedSums(all, every, 10, operators.CloseAfter(2)))
	gives(t, "2:{0 10 0 1} 7:{0 10 1 7}"+rest+"13:{0 10 0 13}", revisedSums(all, every, 10, operators.CloseAfter(2), operators.ExpireAfter(5)))
}

func TestRevisedRowsKeepTheirColumns(t *testing.T) {
	p := stage.NewPipeline()
	rows := operators.KeyBy(source.Slice(p, []event.Row{{50, 1}, {51, 1}, {1, 1}}, source.Columns("at", "size")), func(r event.Row) (int, event.Event[event.Row]) {
		return 0, event.Event[event.Row]{Index: event.Index(r[0]), Value: r}
	})
	named := stage.Map(rows, stage.Spec{Describe: func(out *stage.Info, _ []stage.Info) error { out.Columns = []string{"at", "size"}; return nil }},
		func(_ context.Context, in event.Batch[event.Keyed[int, event.Event[event.Row]]], out []event.Keyed[int, event.Event[event.Row]]) error {
			copy(out, in.Values)
			return nil
		})
	bars, tooLate := operators.ReviseByKey(named, operators.Every(10), window.Table(window.Named("n", window.Size[event.Row]())), 5)
	counts, late := sink.Collect(bars), sink.Collect(tooLate)
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, []string{"n"}, counts.Columns())
	assert.Equal(t, []string{"at", "size"}, late.Columns())
	assert.Equal(t, 1, len(late.Index()))
}

func TestReviseRefuses(t *testing.T) {
	all := uploads(1, 2, 3)
	fails(t, revisedSums(all, operators.ByCount(2), 1), "its buckets must be of a width")
	fails(t, revisedSums(all, operators.Every(2), -1), "cannot be negative")
	fails(t, revisedSums(all, operators.Every(time.Minute), 60), "must all suit own times", "60*time.Second")
	fails(t, revisedSums(all, operators.Every(2), 1, operators.FillNaN()), "FillNaN does not apply")
	fails(t, revisedSums(all, operators.Every(2), 1, operators.CloseAfter(time.Second)), "positional")
	fails(t, revisedSums(all, operators.Every(2), 9, operators.MaxHeld(2)), "raise operators.MaxHeld")
}
