package graphs

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync/atomic"

	"github.com/braid/braid/event"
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

var errInjected = errors.New("injected")

// Trial runs the random graph that a seed gives, with stored and live sources,
// slow sinks, and random batch sizes and capacities. It returns the number of
// rows that it compared with the model, and an error for a wrong row, a wrong
// result of Run or a hang.
func Trial(seed uint64, fault Fault) (rows int, err error) {
	r := rand.New(rand.NewPCG(seed, 0))
	t := &trial{graph: randomGraph(r), r: r, fault: fault, got: map[int]*[]sample{}}
	t.p = stage.NewPipeline(randomSizes(r)...)
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	t.cancel, t.victim = cancel, r.IntN(len(t.want))
	t.wire(r, t.p, t)

	rows, err = t.judge(runWatched(ctx, t.p))
	if err != nil {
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

func (t *trial) live(events []sample) stream {
	pauses := rand.New(rand.NewPCG(t.r.Uint64(), 0))
	return source.Push(t.p, func(_ context.Context, emit func(event.Index, float64) error) error {
		for _, e := range events {
			if err := emit(e.Index, e.Value); err != nil {
				return err
			}
			if pauses.IntN(8) == 0 {
				runtime.Gosched()
			}
		}
		return nil
	})
}

func (t *trial) tamper(i int, s stream) stream {
	if i != t.victim || t.fault == None {
		return s
	}
	row := int64(t.r.IntN(len(t.want[i].events) + 1))
	var seen atomic.Int64
	return sabotage(t.r, s, t.want[i].positional, t.fault, func() error {
		if seen.Add(1) != row+1 {
			return nil
		}
		return t.strike()
	})
}

func (t *trial) strike() error {
	t.struck.Store(true)
	switch t.fault {
	case Cancel:
		t.cancel(errInjected)
	case Drain:
		t.p.Drain()
	case Panic:
		panic(errInjected)
	default:
		return errInjected
	}
	return nil
}

func (t *trial) read(i int, s stream) {
	if t.r.IntN(8) > 0 {
		t.got[i] = record(s, t.r.IntN(4) == 0)
		return
	}
	// With one call at a time, Each keeps the order.
	got := new([]sample)
	t.got[i] = got
	sink.Each(s, 1, func(_ context.Context, e sample) error {
		*got = append(*got, e)
		return nil
	})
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
