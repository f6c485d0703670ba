package graphs

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
)

// callee is a service that a graph calls out to.
type callee struct {
	workers operators.Option
	slow    bool
}

func randomCallee(r *rand.Rand) callee {
	return callee{operators.Workers(1 + r.IntN(4)), r.IntN(2) == 0}
}

// call makes a slow service take its time over some values, so that later calls
// finish first.
func (c callee) call(x float64) {
	switch {
	case !c.slow:
	case x == 7:
		time.Sleep(20 * time.Microsecond)
	case x < 3:
		runtime.Gosched()
	}
}

func mapContextOp(r *rand.Rand) op {
	c := randomCallee(r)
	return stateless("MapContext", func(s stream) stream {
		return operators.MapContext(s, func(_ context.Context, x float64) (float64, error) {
			c.call(x)
			return mix(x, 1), nil
		}, c.workers)
	}, func(x float64) (float64, bool) { return mix(x, 1), true })
}

func flatMapOp(r *rand.Rand) op {
	c := randomCallee(r)
	emitPieces := func(_ context.Context, x float64, emit func(float64) error) error {
		for _, v := range pieces(x) {
			if err := emit(v); err != nil {
				return err
			}
			c.call(x)
		}
		return nil
	}
	return op{
		name: "FlatMap", inputs: 1, model: modelPieces,
		wire: func(in []stream) stream { return operators.FlatMap(in[0], emitPieces, c.workers) },
	}
}

func mapBatchesOp(r *rand.Rand) op {
	c, size := randomCallee(r), 1+r.IntN(20)
	return stateless("MapBatches", func(s stream) stream {
		return operators.MapBatches(s, size, 10*time.Microsecond, func(_ context.Context, batch []float64) ([]float64, error) {
			c.call(batch[0])
			var results []float64
			for _, x := range batch {
				results = append(results, mix(x, 4))
			}
			return results, nil
		}, c.workers)
	}, func(x float64) (float64, bool) { return mix(x, 4), true })
}

var errDeclined = errors.New("declined")

// tryMapOp merges the results with the values that failed.
func tryMapOp(r *rand.Rand) op {
	c, least := randomCallee(r), float64(r.IntN(11))
	try := func(_ context.Context, x float64) (float64, error) {
		c.call(x)
		if x < least {
			return 0, errDeclined
		}
		return mix(x, 5), nil
	}
	return op{
		name: "TryMap", inputs: 1,
		wire: func(in []stream) stream {
			ok, failed := operators.TryMap(in[0], try, c.workers)
			sink.Discard(failed) // the graph may have no reader for the merge
			values := operators.Map(failed, func(f operators.Failure[float64]) float64 {
				return mix(f.Value, bit(errors.Is(f.Err, errDeclined)))
			})
			return wireMerge([]stream{ok, values})
		},
		model: func(in []series) series {
			ok := scanned(in[0], func(e sample) (float64, bool) { return mix(e.Value, 5), !(e.Value < least) })
			failed := scanned(in[0], func(e sample) (float64, bool) { return mix(e.Value, 1), e.Value < least })
			return modelMerge([]series{ok.numbered(), failed.numbered()})
		},
	}
}

// backlog holds the results that came before their turn.
type backlog struct {
	Early map[event.Index]float64
	Next  event.Index
}

// inOrder takes a result with its row, and returns those whose turn has come.
func inOrder(b *backlog, e event.Event[sample]) ([]float64, bool) {
	if b.Early == nil {
		b.Early = map[event.Index]float64{}
	}
	if _, twice := b.Early[e.Value.Index]; twice || e.Value.Index < b.Next {
		panic("a row came twice")
	}
	b.Early[e.Value.Index] = e.Value.Value
	var due []float64
	for {
		v, ok := b.Early[b.Next]
		if !ok {
			return due, true
		}
		due = append(due, v)
		delete(b.Early, b.Next)
		b.Next++
	}
}

// unorderedOp puts the results back in order, so that they can be compared.
func unorderedOp(r *rand.Rand) op {
	c := randomCallee(r)
	o := stateless("Unordered", func(s stream) stream {
		results := operators.MapContext(operators.WithIndex(s), func(_ context.Context, e sample) (sample, error) {
			c.call(e.Value)
			return sample{Index: e.Index, Value: mix(e.Value, 6)}, nil
		}, c.workers, operators.Unordered())
		return operators.Flatten(operators.Scan(results, backlog{}, inOrder))
	}, func(x float64) (float64, bool) { return mix(x, 6), true })
	o.positional = true
	return o
}
