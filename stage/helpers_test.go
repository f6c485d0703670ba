package stage_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// long is far more events than the edges of a small pipeline hold.
const long = 5000

var errBoom = errors.New("boom")

type (
	ints  = stage.Stream[int]
	tick  = event.Event[int]
	emitf = func(event.Index, int) error
)

// small returns a pipeline whose edges hold 32 events.
func small(opts ...stage.Option) *stage.Pipeline {
	return stage.NewPipeline(append([]stage.Option{stage.BatchSize(8)}, opts...)...)
}

// bubble runs a subtest in simulated time, where a hang fails at once.
func bubble(t *testing.T, name string, f func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, f) })
}

func upTo[N int | event.Index](n int) []N {
	s := make([]N, n)
	for i := range s {
		s[i] = N(i)
	}
	return s
}

// counting is a stored source of i at index i.
func counting(p *stage.Pipeline, n int) ints {
	return source.Indexed(p, upTo[int](n), upTo[event.Index](n))
}

// endless is a live source of i at index i, with the count of what it admitted.
func endless(p *stage.Pipeline, opts ...source.Option) (ints, *atomic.Int64) {
	admitted := new(atomic.Int64)
	return source.Push(p, func(_ context.Context, emit emitf) error {
		for i := 0; ; i++ {
			if err := emit(event.Index(i), i); err != nil {
				return err
			}
			admitted.Add(1)
		}
	}, opts...), admitted
}

// feed is a live source that a test drives by hand.
type feed chan tick

func newFeed(p *stage.Pipeline, opts ...source.Option) (feed, ints) {
	f := make(feed)
	return f, source.Chan(p, f, opts...)
}

// send sends one event, and lets the pipeline come to rest.
func (f feed) send(at event.Index, v int) {
	f <- tick{Index: at, Value: v}
	synctest.Wait()
}

// tape is a sink that can be read while the pipeline runs.
type tape[T any] struct {
	mu     sync.Mutex
	events event.Batch[T]
}

func record[T any](s stage.Stream[T]) *tape[T] { return recordSlowly(s, 0) }

func recordSlowly[T any](s stage.Stream[T], each time.Duration) *tape[T] {
	r := new(tape[T])
	sink.Func(s, func(e event.Event[T]) error {
		time.Sleep(each)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.events.Index, r.events.Values = append(r.events.Index, e.Index), append(r.events.Values, e.Value)
		return nil
	})
	return r
}

func (r *tape[T]) values() []T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.events.Values)
}

func (r *tape[T]) index() []event.Index {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.events.Index)
}

// stuck is a sink that reads nothing, and returns only when it is stopped.
func stuck[T any](s stage.Stream[T]) {
	stage.Sink(s, stage.Spec{Name: "Stuck"}, func(ctx context.Context, _ *stage.Reader[T]) error {
		<-ctx.Done()
		return ctx.Err()
	})
}

// total emits the sum of its input, at the last index, only when it is flushed.
func total(s ints) ints {
	var sum tick
	return stage.Process(s, stage.Spec{Name: "Total"}, func(_ context.Context, in event.Batch[int], _ *stage.Output[int]) error {
		for _, v := range in.Values {
			sum.Value += v
		}
		sum.Index = in.Watermark
		return nil
	}, func(out *stage.Output[int]) error {
		out.Emit(sum.Index, sum.Value)
		return nil
	})
}

// start runs p in the background until it comes to rest, and returns the
// function that waits for the result.
func start(t *testing.T, p *stage.Pipeline) (wait func() error) {
	result := make(chan error, 1)
	go func() { result <- p.Run(t.Context()) }()
	wait = sync.OnceValue(func() error { return <-result })
	t.Cleanup(func() { _ = wait() })
	synctest.Wait()
	return wait
}

// runBriefly runs p, and cancels it after a simulated day.
func runBriefly(t *testing.T, p *stage.Pipeline) error {
	ctx, cancel := context.WithTimeout(t.Context(), 24*time.Hour)
	defer cancel()
	return p.Run(ctx)
}

// pass lets simulated time go by, and the pipeline come to rest.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// epoch is where simulated time starts.
var epoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func after(d time.Duration) event.Index { return event.Index(epoch.Add(d).UnixNano()) }

func now() event.Index { return event.Index(time.Now().UnixNano()) }

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only retires what the pools hold
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}
