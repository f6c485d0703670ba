package natsjs_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

// job is a subscription with its checkpoints.
type job struct {
	*broker
	natsjs.Subscription[int]
	test *testing.T
	dir  string

	numbers []int // all that its runs have read, without what a kill has taken back
	latest  atomic.Int64
}

func newJob(t *testing.T, b *broker, durable string) *job {
	return &job{broker: b, test: t, dir: t.TempDir(), Subscription: b.numbers(durable)}
}

// wire returns its next run, which suspends itself after a number.
func (j *job) wire(last int) *stage.Pipeline {
	p := checkpointed(j.dir)
	j.numbers = nil
	j.latest.Store(0)
	noteRestored := sync.OnceFunc(func() {
		if len(j.numbers) > 0 {
			j.latest.Store(int64(j.numbers[len(j.numbers)-1]))
		}
	})
	p.JoinCheckpoints("numbers", stage.Remember(&j.numbers), stage.Commit{Done: func(context.Context) error {
		noteRestored()
		return nil
	}})
	sink.Func(natsjs.Subscribe(p, j.Subscription), func(e event.Event[int]) error {
		j.numbers = append(j.numbers, e.Value)
		j.latest.Store(int64(e.Value))
		if e.Value == last {
			p.Suspend()
		}
		return nil
	})
	return p
}

func (j *job) suspendAfter(n int) ([]int, error) {
	err := run(j.t, j.wire(n))
	return j.numbers, err
}

func (j *job) requireUpTo(n int, want []int) {
	j.t.Helper()
	got, err := j.suspendAfter(n)
	require.NoError(j.t, err)
	require.Equal(j.t, want, got)
}

// killAfter runs until it has read a number and the conditions hold.
func (j *job) killAfter(n int, conditions ...func() bool) {
	defer crashable(j.test, j.wire(-1))()
	j.await(func() bool { return j.latest.Load() >= int64(n) })
	for _, holds := range conditions {
		j.await(holds)
	}
}

// startEmpty runs until the job is pulling, and suspends it.
func (j *job) startEmpty() {
	p := j.wire(-1)
	done := start(j.t, p)
	j.await(func() bool {
		pulling := false
		for info := range j.stream.ListConsumers(j.t.Context()).Info() {
			pulling = pulling || info.NumWaiting > 0
		}
		return pulling
	})
	p.Suspend()
	require.NoError(j.t, done())
}
