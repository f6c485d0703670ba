package stage

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strconv"
	"sync"
	"sync/atomic"
)

// node is the part of a stage that does not depend on its shape or types.
type node struct {
	p       *Pipeline // nil until the stage is wired
	spec    Spec
	id      int
	twin    int                    // 1 for the first stage with this Spec.Name, 2 for the next
	name    atomic.Pointer[string] // the user's
	inputs  []*link
	outputs []*port
	prepare func() // runs before any stage starts
	run     func(context.Context) error

	provisional bool         // an input has yet to learn its kind or columns
	sheds       bool         // it is, or reads from, a source that drops load
	wanted      bool         // it leads to a sink
	readers     atomic.Int64 // wanted readers that have not finished

	ctx       context.Context
	cancel    context.CancelFunc
	onDrain   context.CancelCauseFunc // a source's
	cut       bool                    // a drain ended it before its data did
	stopped   atomic.Bool
	retire    sync.Once
	closeOnce sync.Once

	gauges
}

// failure is an error that names its stage.
type failure struct {
	stage string
	cause error
}

func (f *failure) Error() string { return f.stage + ": " + f.cause.Error() }
func (f *failure) Unwrap() error { return f.cause }

func (n *node) wrap(err error) error { return &failure{n.label(), err} }

// label tells the stage from all others in its pipeline.
func (n *node) label() string {
	if name := n.name.Load(); name != nil {
		return n.spec.Name + " " + strconv.Quote(*name)
	}
	if n.twin > 1 {
		return n.spec.Name + " #" + strconv.Itoa(n.twin)
	}
	return n.spec.Name
}

// main is the stage's goroutine.
func (n *node) main() (err error) {
	defer func() {
		if err = n.p.halted(); err == nil {
			how := ended
			if n.cut || n.stopped.Load() {
				how = cutShort
			}
			n.eachOutlink(func(l *link) { l.end(how) })
		}
		n.stop()
		n.finished.Store(true)
		n.touch()
		n.close(err)
		n.retire.Do(n.p.busy.done)
		n.p.alive.done()
	}()
	if n.p.halted() == nil {
		n.guard(func() error { return n.run(n.ctx) })
	}
	return nil
}

// guard calls f, and fails the run if f fails, panics or exits its goroutine.
// What a stage returns after it was told to stop is only an echo of that.
func (n *node) guard(f func() error) {
	returned := false
	defer func() {
		if returned {
			return
		}
		switch v := recover().(type) {
		case nil:
			n.fail(errors.New("a function of the stage called runtime.Goexit"))
		case error:
			n.fail(fmt.Errorf("panic: %w\n\n%s", v, debug.Stack()))
		default:
			n.fail(fmt.Errorf("panic: %v\n\n%s", v, debug.Stack()))
		}
	}()
	err := f()
	returned = true
	if err != nil && !errors.Is(err, ErrStopped) && n.p.halted() == nil && n.ctx.Err() == nil {
		n.fail(err)
	}
}

func (n *node) fail(err error) { n.p.cancel(n.wrap(err)) }

// stop wakes the stage from any wait and leaves its inputs, which stops in turn
// every stage that has then lost its last reader.
func (n *node) stop() {
	if n.stopped.Swap(true) {
		return
	}
	n.cancel()
	n.eachOutlink((*link).wakeWriter)
	for _, l := range n.inputs {
		l.leave()
		if n.wanted && l.from.node.readers.Add(-1) == 0 {
			l.from.node.stop()
		}
	}
}

// interrupt ends the context of a source's function.
func (n *node) interrupt(cause error) {
	if n.onDrain != nil {
		n.onDrain(cause)
	}
}

func (n *node) close(err error) {
	if n.spec.Close != nil {
		n.closeOnce.Do(func() { n.spec.Close(err) })
	}
}

func (n *node) eachOutlink(f func(*link)) {
	for _, out := range n.outputs {
		for _, l := range out.links {
			f(l)
		}
	}
}

// awaitRoom blocks until no edge out of the stage is full, on one edge at a time.
func (n *node) awaitRoom() { n.eachOutlink((*link).awaitRoom) }

// check returns ErrStopped once the stage is to stop.
func (n *node) check() error {
	if n.ctx.Err() != nil {
		return ErrStopped
	}
	return nil
}
