package graphs

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// Fault is what goes wrong in a trial, at a random stage and moment.
type Fault int

// The faults.
const (
	None Fault = iota
	Cancel
	Fail
	Panic
	Drain
	Faults // how many there are
)

// patience is how long a run may take before it counts as hung.
const patience = 2 * time.Minute

var errInjected = errors.New("injected")

// Trial runs the random graph that a seed gives, with stored and live sources,
// slow sinks, and random batch sizes and capacities. It returns the number of
// rows that it compared with the model, and an error for a wrong row, a wrong
// result of Run or a hang.
func Trial(seed uint64, fault Fault) (rows int, err error) {
	r := rand.New(rand.NewPCG(seed, 0))
	t := &trial{graph: randomGraph(r), r: r, fault: fault}
	t.p = stage.NewPipeline(stage.BatchSize(1+r.IntN(1<<r.IntN(8))), stage.Capacity(1+r.IntN(1<<r.IntN(7))))
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	t.cancel, t.victim = cancel, r.IntN(len(t.want))
	t.wire()

	watchdog := time.AfterFunc(patience, func() { cancel(fmt.Errorf("it hangs: %s", t.p.Explain())) })
	defer watchdog.Stop()
	if rows, err = t.judge(t.p.Run(ctx)); err != nil {
		err = fmt.Errorf("seed %d, fault %d: %w\n%v", seed, fault, err, t.graph)
	}
	return rows, err
}

type trial struct {
	*graph
	r      *rand.Rand
	p      *stage.Pipeline
	got    map[int]*[]sample
	cancel context.CancelCauseFunc
	fault  Fault
	victim int // the stream where it strikes
	struck atomic.Bool
}

func (t *trial) wire() {
	var streams []stream
	t.got = map[int]*[]sample{}
	for i, want := range t.want {
		var s stream
		if i < t.sources {
			s = t.source(want)
		} else {
			step := t.steps[i-t.sources]
			s = step.wire(pick(streams, step.from))
		}
		if i == t.victim && t.fault != None {
			s = t.sabotage(s, t.r.IntN(len(want.events)+1))
		}
		if streams = append(streams, s); i == len(t.want)-1 || t.r.IntN(2) == 0 {
			t.got[i] = record(s, t.r.IntN(4) == 0)
		}
	}
}

func (t *trial) source(s series) stream {
	var index []event.Index
	var values []float64
	for _, e := range s.events {
		index, values = append(index, e.Index), append(values, e.Value)
	}
	switch live := t.r.IntN(2) == 0; {
	case s.positional:
		return source.Slice(t.p, values)
	case !live:
		return source.Indexed(t.p, values, index)
	}
	pauses := rand.New(rand.NewPCG(t.r.Uint64(), 0))
	return source.Push(t.p, func(_ context.Context, emit func(event.Index, float64) error) (err error) {
		for i := 0; i < len(values) && err == nil; i++ {
			if err = emit(index[i], values[i]); pauses.IntN(8) == 0 {
				runtime.Gosched()
			}
		}
		return err
	})
}

func record(s stream, slow bool) *[]sample {
	got := new([]sample)
	sink.Func(s, func(e sample) error {
		if *got = append(*got, e); slow && len(*got)%4 == 0 {
			runtime.Gosched()
		}
		return nil
	})
	return got
}

// sabotage makes the fault strike at a row of s: in an operator, a worker or a sink.
func (t *trial) sabotage(s stream, row int) stream {
	var seen atomic.Int64
	pass := func(_ context.Context, x float64) (float64, error) {
		if seen.Add(1) != int64(row)+1 {
			return x, nil
		}
		switch t.struck.Store(true); t.fault {
		case Cancel:
			t.cancel(errInjected)
		case Drain:
			t.p.Drain()
		case Panic:
			panic(errInjected)
		default:
			return x, errInjected
		}
		return x, nil
	}
	switch t.r.IntN(3) {
	case 0:
		return stage.Map(s, stage.Spec{Name: "Saboteur"}, func(ctx context.Context, in event.Batch[float64], out []float64) (err error) {
			for i := 0; i < len(out) && err == nil; i++ {
				out[i], err = pass(ctx, in.Values[i])
			}
			return err
		})
	case 1:
		return operators.MapContext(s, pass, operators.Workers(1+t.r.IntN(3)))
	}
	sink.Func(s, func(e sample) error {
		_, err := pass(context.Background(), e.Value)
		return err
	})
	return s
}

// judge holds the result of Run and the rows that arrived against the model.
func (t *trial) judge(result error) (rows int, err error) {
	check := checkEqual
	switch struck := t.struck.Load(); {
	case struck && t.fault == Drain && result == nil:
		return 0, nil // what a drain flushes depends on where each source was
	case struck && t.fault != Drain && errors.Is(result, errInjected):
		check = checkPrefix
	case result != nil:
		return 0, fmt.Errorf("the run failed: %w", result)
	case struck && !t.mayBeMoot():
		return 0, errors.New("the run hid the fault")
	}
	for i, got := range t.got {
		if err := check(*got, t.want[i].events); err != nil {
			return 0, fmt.Errorf("stream %d: %w", i, err)
		}
		rows += len(*got)
	}
	return rows, nil
}

// mayBeMoot reports whether the fault may have struck a stage that its readers
// had already left, whose error is then of no concern.
func (t *trial) mayBeMoot() bool { return t.fault == Fail && t.got[t.victim] == nil }
