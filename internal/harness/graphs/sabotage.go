package graphs

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

// A saboteur returns a stream like s, and has a stage call pass for each event of it.
type saboteur func(s stream, workers int, pass func() error) stream

// sabotage draws a saboteur that suits the fault and the stream.
func sabotage(r *rand.Rand, s stream, positional bool, fault Fault, pass func() error) stream {
	saboteurs := []saboteur{inBatch, inMapContext, inFlatMap, inMapBatches, inFunc, inEach}
	if fault != Fail {
		saboteurs = append(saboteurs, inTryMap, inPartition)
	}
	if positional {
		saboteurs = append(saboteurs, inUnordered)
	} else {
		saboteurs = append(saboteurs, inLoop)
	}
	return saboteurs[r.IntN(len(saboteurs))](s, 1+r.IntN(3), pass)
}

func passAll(values []float64, pass func() error) error {
	for range values {
		if err := pass(); err != nil {
			return err
		}
	}
	return nil
}

func inBatch(s stream, _ int, pass func() error) stream {
	return stage.Map(s, stage.Spec{Name: "Saboteur"}, func(_ context.Context, in event.Batch[float64], out []float64) error {
		copy(out, in.Values)
		return passAll(in.Values, pass)
	})
}

func inMapContext(s stream, workers int, pass func() error) stream {
	return operators.MapContext(s, func(_ context.Context, x float64) (float64, error) { return x, pass() }, operators.Workers(workers))
}

func inFlatMap(s stream, workers int, pass func() error) stream {
	return operators.FlatMap(s, func(_ context.Context, x float64, emit func(float64) error) error {
		if err := pass(); err != nil {
			return err
		}
		return emit(x)
	}, operators.Workers(workers))
}

func inMapBatches(s stream, workers int, pass func() error) stream {
	return operators.MapBatches(s, 5, 10*time.Microsecond, func(_ context.Context, batch []float64) ([]float64, error) {
		return batch, passAll(batch, pass)
	}, operators.Workers(workers))
}

func inFunc(s stream, _ int, pass func() error) stream {
	sink.Func(s, func(sample) error { return pass() })
	return s
}

func inEach(s stream, workers int, pass func() error) stream {
	sink.Each(s, workers, func(context.Context, sample) error { return pass() })
	return s
}

// inTryMap is for faults that return no error, which it would set aside.
func inTryMap(s stream, workers int, pass func() error) stream {
	ok, _ := operators.TryMap(s, func(_ context.Context, x float64) (float64, error) { return x, pass() }, operators.Workers(workers))
	return ok
}

// inUnordered is for positional streams. It has a sink of its own, since its order
// is not the model's.
func inUnordered(s stream, workers int, pass func() error) stream {
	passed := func(_ context.Context, x float64) (float64, error) { return x, pass() }
	sink.Discard(operators.MapContext(s, passed, operators.Workers(workers), operators.Unordered()))
	return s
}

// inLoop is for indexed streams. It too has a sink of its own.
func inLoop(s stream, _ int, pass func() error) stream {
	part := operators.Part[int, float64, float64, float64]{
		OnInput: func(_ *int, e sample, send func(float64) error) error { return send(e.Value) },
	}
	other := operators.Part[int, float64, float64, float64]{
		OnMessage: func(*int, sample, func(float64) error) error { return pass() },
	}
	sent, _ := operators.Loop(s, part, other, 1)
	sink.Discard(sent)
	return s
}

// inPartition is for faults that return no error.
func inPartition(s stream, _ int, pass func() error) stream {
	all, _ := operators.Partition(s, func(float64) bool { return pass() == nil })
	return all
}
