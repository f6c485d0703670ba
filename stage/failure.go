package stage

import (
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"

	"github.com/braid/braid/internal/functions/refusal"
)

// failure is an error that names its stage.
type failure struct {
	stage string
	cause error
}

func (f *failure) Error() string { return f.stage + ": " + f.cause.Error() }
func (f *failure) Unwrap() error { return f.cause }

func (n *node) wrap(err error) error { return &failure{n.label(), err} }

func (n *node) fail(err error) {
	err = n.wrap(err)
	if n.p.firstFailure.CompareAndSwap(nil, &err) {
		n.failures.Add(1)
		n.failedRun.Store(true)
	}
	n.p.cancel(err)
	n.p.failed.Store(true)
}

// guard calls f, and fails the run if f fails, panics or exits its goroutine.
// What a stage returns after it was told to stop is only an echo of that.
func (n *node) guard(f func() error) {
	fault := errGoexit
	defer func() {
		if fault != nil {
			n.fail(fault)
		}
	}()
	fault = try(func() error {
		err := f()
		echo := (n.p.halted() != nil || n.ctx.Err() != nil) && !n.p.committed.Load()
		if echo || only(err, ErrStopped) {
			return nil
		}
		return err
	})
}

var errGoexit = errors.New("a function of the stage called runtime.Goexit")

// try calls f, and turns a panic into an error with its stack.
func try(f func() error) (err error) {
	defer func() {
		switch v := recover().(type) {
		case nil:
		case refusal.Error:
			err = v
		case error:
			err = fmt.Errorf("panic: %w\n\n%s", v, debug.Stack())
		default:
			err = fmt.Errorf("panic: %v\n\n%s", v, debug.Stack())
		}
	}()
	return f()
}

var joinType = reflect.TypeOf(errors.Join(ErrStopped))

// only reports whether err is one of the targets and nothing besides. What
// [errors.Join] put together are separate errors, so one must not hide another.
func only(err error, targets ...error) bool {
	for e := err; e != nil; e = errors.Unwrap(e) {
		if joined, ok := e.(interface{ Unwrap() []error }); ok && reflect.TypeOf(e) == joinType {
			return !slices.ContainsFunc(joined.Unwrap(), func(part error) bool { return !only(part, targets...) })
		}
	}
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}
