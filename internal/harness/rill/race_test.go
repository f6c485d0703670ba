package rill

import (
	"context"
	"testing"
	"time"

	"github.com/destel/rill"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const workers = 8

// race is one job in both libraries. Each reads a slice, and gives its results in
// order to one goroutine.
type race struct {
	name  string
	braid func(stage.Stream[int]) stage.Stream[int]
	rill  func(<-chan rill.Try[int]) <-chan rill.Try[int]
}

var races = []race{
	{
		"MapContext",
		func(in stage.Stream[int]) stage.Stream[int] {
			return operators.MapContext(in, func(_ context.Context, v int) (int, error) { return v + 1, nil }, operators.Workers(workers))
		},
		func(in <-chan rill.Try[int]) <-chan rill.Try[int] {
			return rill.OrderedMap(in, workers, func(v int) (int, error) { return v + 1, nil })
		},
	},
	{
		"FlatMap",
		func(in stage.Stream[int]) stage.Stream[int] {
			return operators.FlatMap(in, func(_ context.Context, v int, emit func(int) error) error {
				if err := emit(v); err != nil {
					return err
				}
				return emit(-v)
			}, operators.Workers(workers))
		},
		func(in <-chan rill.Try[int]) <-chan rill.Try[int] {
			// A short slice becomes a buffered channel, which is rill's cheapest stream.
			return rill.OrderedFlatMap(in, workers, func(v int) <-chan rill.Try[int] { return rill.FromSlice([]int{v, -v}, nil) })
		},
	},
}

// digest depends on every value and on their order.
type digest uint64

func (d *digest) add(v int) error {
	*d = *d*1_000_003 + digest(v) + 1
	return nil
}

// run does the job both ways, checks that they agree, and returns their times.
func (r race) run(tb testing.TB, n int) (ours, theirs time.Duration) {
	values := make([]int, n)
	for i := range values {
		values[i] = i
	}
	var got, want digest

	began := time.Now()
	p := stage.NewPipeline()
	sink.Func(r.braid(source.Slice(p, values)), func(e event.Event[int]) error { return got.add(e.Value) })
	require.NoError(tb, p.Run(tb.Context()))
	ours = time.Since(began)

	began = time.Now()
	require.NoError(tb, rill.ForEach(r.rill(rill.FromSlice(values, nil)), 1, want.add))
	theirs = time.Since(began)

	require.NotZero(tb, want)
	require.Equal(tb, want, got)
	return ours, theirs
}

func TestBothGiveTheSameResults(t *testing.T) {
	for _, r := range races {
		t.Run(r.name, func(t *testing.T) { r.run(t, 5000) })
	}
}

// BenchmarkAgainstRill runs the two in turn. A speed-up of 1 or more meets the target.
func BenchmarkAgainstRill(b *testing.B) {
	const n = 200_000
	for _, r := range races {
		b.Run(r.name, func(b *testing.B) {
			var ours, theirs time.Duration
			for b.Loop() {
				a, c := r.run(b, n)
				ours, theirs = ours+a, theirs+c
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(ours)/float64(b.N*n), "braid-ns/input")
			b.ReportMetric(float64(theirs)/float64(b.N*n), "rill-ns/input")
			b.ReportMetric(float64(theirs)/float64(ours), "speed-up")
		})
	}
}
