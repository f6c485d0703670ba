package kafka

import (
	"context"
	"errors"
	"fmt"
	"path"
	"runtime/debug"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/braid/braid/internal/checkpoints/vault"
	"github.com/braid/braid/stage"
)

const (
	mostFailures = 3 // in a row, of a group without Failed

	firstRestart, slowestRestart = 250 * time.Millisecond, time.Minute
)

// worker runs one partition's pipeline, and starts it again if it fails.
type worker struct {
	*member
	number int

	ctx    context.Context // its end cancels the pipeline
	cancel context.CancelCauseFunc
	wanted context.Context // ends before ctx, or with it. That suspends the pipeline
	revoke context.CancelFunc
	done   chan struct{}
}

func startWorker(ctx context.Context, m *member, number int) *worker {
	w := &worker{member: m, number: number, done: make(chan struct{})}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.wanted, w.revoke = context.WithCancel(w.ctx)
	go func() {
		defer close(w.done)
		defer w.cancel(nil)
		if err := w.work(); err != nil {
			m.fail(fmt.Errorf("partition %d: %w", number, err))
		}
	}()
	return w
}

// suspend saves the partition for its next owner, before the group would give up on this process.
func (w *worker) suspend() {
	overdue := time.AfterFunc(w.grace, func() {
		w.cancel(fmt.Errorf("the suspend took longer than %v: %w", w.grace, context.DeadlineExceeded))
	})
	defer overdue.Stop()
	w.revoke()
	<-w.done
}

var errLost = errors.New("the partition may be another process's by now")

// abandon stops the pipeline without saving it.
func (w *worker) abandon() {
	w.cancel(errLost)
	<-w.done
}

// work returns an error if the whole process is to leave the group.
func (w *worker) work() error {
	if w.number >= w.plan.Partitions {
		return checkCount(layout{topic: w.plan.Topic, leaders: make([]leader, w.number+1)}, w.plan.Partitions)
	}
	for failures, last := 1, ""; ; failures++ {
		began := time.Now()
		err := w.runOnce()
		// A process that was frozen fails in many ways, before it learns that it has lost the partition.
		if err == nil || w.confirm(w.wanted) != nil {
			return w.unsaved(err)
		}
		// A run that lasted begins the count anew, unless it may have spent that time on one bad record.
		if lasted := time.Since(began) - 3*w.Every; lasted > time.Hour || lasted > slowestRestart && err.Error() != last {
			failures = 1
		}
		last = err.Error()
		if err := w.judge(err, failures); err != nil {
			return err
		}
		warn(w.client, "braid will start a partition's pipeline again", fmt.Errorf("partition %d: %w", w.number, err))
		if sleep(w.wanted, min(firstRestart<<min(failures-1, 10), slowestRestart)) != nil {
			return nil
		}
	}
}

// unsaved handles the error of a pipeline that is no longer wanted. Its next owner goes on from the last checkpoint.
func (w *worker) unsaved(err error) error {
	if err == nil || errors.Is(err, errNotBegun) || errors.Is(context.Cause(w.ctx), errLost) {
		return nil
	}
	if w.isLeaving() && !errors.Is(err, stage.ErrReplaced) {
		return err
	}
	warn(w.client, "braid could not save a partition for its next owner", fmt.Errorf("partition %d: %w", w.number, err))
	return nil
}

// judge returns nil if the pipeline is to be started again.
func (w *worker) judge(err error, failures int) error {
	_, permanent := errors.AsType[*lasting](err)
	switch {
	case w.Failed != nil:
		return w.Failed(w.number, err)
	case permanent:
		return err
	case failures >= mostFailures:
		return fmt.Errorf("its pipeline has failed %d times in a row: %w", failures, err)
	}
	return nil
}

func (w *worker) runOnce() (err error) {
	store := &partitionStore{w: w, folder: "partition-" + strconv.Itoa(w.number)}
	p := stage.NewPipeline(append(slices.Clone(w.Options), stage.OnePartition(w.number, w.plan.Partitions), stage.CheckpointsIn(store, w.Every))...)
	store.suspend = p.Suspend
	defer func() {
		if v := recover(); v != nil { // the other partitions are still to be saved
			err = lastingf("panic while wiring: %v\n\n%s", v, debug.Stack())
		}
	}()
	w.wire(p)
	defer context.AfterFunc(w.wanted, p.Suspend)()
	return p.Run(w.ctx)
}

// partitionStore is a partition's folder in the group's store, for one run.
type partitionStore struct {
	w       *worker
	folder  string
	suspend func()      // the run
	owned   atomic.Bool // the run has taken it over
}

var errNotBegun = errors.New("the partition was revoked before its pipeline had begun")

func (s *partitionStore) Put(ctx context.Context, name string, data []byte, version string) (string, error) {
	if err := context.Cause(s.w.ctx); err != nil { // Options may have made a drain of it
		return "", err
	}
	// The first write takes the partition over, on the condition that nobody has since it was read. If the group
	// confirms in between, then a process that was frozen cannot take it from its next owner.
	if !s.owned.Load() && s.w.confirm(s.w.wanted) != nil {
		s.suspend() // the revocation may have yet to, and then the run would pass for one that failed
		return "", errNotBegun
	}
	// A write that replaces a file commits a checkpoint. None may hold a record that went to the wrong partition.
	if version != "" {
		if err := s.w.checkCounts(ctx); err != nil {
			return "", err
		}
	}
	written, err := s.w.Store.Put(ctx, path.Join(s.folder, name), data, version)
	if err == nil {
		s.owned.Store(true)
	}
	return written, err
}

func (s *partitionStore) Get(ctx context.Context, name string) ([]byte, string, error) {
	return s.w.Store.Get(ctx, path.Join(s.folder, name))
}

func (s *partitionStore) List(ctx context.Context, folder string) ([]string, error) {
	return s.w.Store.List(ctx, path.Join(s.folder, folder))
}

func (s *partitionStore) Delete(ctx context.Context, name string) error {
	return s.w.Store.Delete(ctx, path.Join(s.folder, name))
}

func (s *partitionStore) String() string { return vault.Path(s.w.Store, s.folder) }
