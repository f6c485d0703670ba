package stage_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestFirstErrorNamesItsStageAndStopsTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small()
		s, _ := endless(p)
		sink.Discard(s)
		sink.Discard(source.Ticker(p, time.Hour))
		partial := record(total(s))
		sink.Func(s.ReadBy("orders"), func(e tick) error {
			if e.Index == long {
				return errBoom
			}
			return nil
		})
		err := runBriefly(t, p)
		require.ErrorIs(t, err, errBoom)
		assert.EqualError(t, err, `Func "orders": at index 5000: boom`)
		assert.Empty(t, partial.values())
	})
}

// places wire a function of the user's into each place where one can run.
var places = map[string]func(p *stage.Pipeline, f func()){
	"source": func(p *stage.Pipeline, f func()) {
		source.Push(p, func(context.Context, emitf) error { f(); return nil })
	},
	"late callback": func(p *stage.Pipeline, f func()) {
		source.Indexed(p, []int{1, 2}, []event.Index{2, 1}, source.OnLate(func(tick) { f() }))
	},
	"map": func(p *stage.Pipeline, f func()) {
		operators.Map(counting(p, 1), func(int) int { f(); return 0 })
	},
	"worker": func(p *stage.Pipeline, f func()) {
		operators.MapContext(counting(p, 1), func(context.Context, int) (int, error) { f(); return 0, nil }, operators.Workers(2))
	},
	"sink": func(p *stage.Pipeline, f func()) {
		sink.Func(counting(p, 1), func(tick) error { f(); return nil })
	},
	"close": func(p *stage.Pipeline, f func()) {
		stage.Sink(counting(p, 1), stage.Spec{Name: "Mine", Close: func(error) { f() }},
			func(context.Context, *stage.Reader[int]) error { return nil })
	},
}

func TestPanicBecomesAnErrorWithItsStack(t *testing.T) {
	for name, wire := range places {
		bubble(t, name, func(t *testing.T) {
			p := small()
			wire(p, func() { panic(errBoom) })
			err := p.Run(t.Context())
			require.ErrorIs(t, err, errBoom)
			assert.ErrorContains(t, err, ": panic: boom")
			assert.ErrorContains(t, err, "failure_test.go")
		})
	}
}

func TestGoexitFailsTheRun(t *testing.T) {
	for name, wire := range places {
		bubble(t, name, func(t *testing.T) {
			p := small()
			wire(p, func() {
				time.Sleep(time.Second) // every other stage ends first
				runtime.Goexit()
			})
			assert.ErrorContains(t, p.Run(t.Context()), "runtime.Goexit")
		})
	}
}

func TestPanicWhileTheWiringIsChecked(t *testing.T) {
	p := small()
	stage.Sink(counting(p, 1), stage.Spec{
		Name:     "Mine",
		Describe: func(*stage.Info, []stage.Info) error { panic("in Describe") },
		Close:    func(error) { panic("in Close") },
	}, func(context.Context, *stage.Reader[int]) error { return nil })
	err := p.Run(t.Context())
	assert.ErrorContains(t, err, "Mine: panic: in Describe")
	assert.ErrorContains(t, err, "Mine: panic: in Close")
	assert.Len(t, p.Snapshot(), 2)
}

func TestSourceFailsWhileItsReaderIsStuck(t *testing.T) {
	for name, fail := range map[string]func() error{
		"error": func() error { return errBoom },
		"panic": func() error { panic(errBoom) },
	} {
		bubble(t, name+" in a source that drops load", func(t *testing.T) {
			p := small()
			stuck(source.Push(p, func(_ context.Context, emit emitf) error {
				assert.NoError(t, emit(1, 1))
				time.Sleep(time.Second)
				return fail()
			}, source.DropOldest(1)))
			assert.ErrorIs(t, runBriefly(t, p), errBoom)
		})
	}
	bubble(t, "step back while another producer is held back", func(t *testing.T) {
		p := small()
		stuck(source.Push(p, func(_ context.Context, emit emitf) error {
			var other sync.WaitGroup
			defer other.Wait()
			other.Go(func() {
				for emit(9, 0) == nil {
				}
			})
			time.Sleep(time.Second)
			return emit(1, 0)
		}))
		assert.ErrorContains(t, runBriefly(t, p), "steps back from 9 to 1")
	})
}

func TestRefusedEventFailsTheRunWhateverTheProducerReturns(t *testing.T) {
	for _, returned := range []error{nil, stage.ErrStopped, context.Canceled, net.ErrClosed} {
		p := small()
		sink.Discard(source.Push(p, func(ctx context.Context, emit emitf) error {
			_, _ = emit(2, 0), emit(1, 0)
			<-ctx.Done()
			return returned
		}))
		var order *stage.OrderError
		require.ErrorAs(t, p.Run(t.Context()), &order, "the producer returned %v", returned)
		assert.Equal(t, stage.OrderError{Row: 1, Kind: event.Ticks, Index: 1, Highest: 2, Watermark: 2}, *order)
	}
}

func TestErrorJoinedWithAStopIsNotLost(t *testing.T) {
	drained := func(result func(context.Context) error) error {
		p := small()
		sink.Discard(source.Push(p, func(ctx context.Context, _ emitf) error {
			p.Drain()
			<-ctx.Done()
			return fmt.Errorf("feed: %w", result(ctx))
		}))
		return p.Run(t.Context())
	}
	assert.NoError(t, drained(func(ctx context.Context) error { return errors.Join(ctx.Err(), context.Cause(ctx)) }))
	assert.ErrorIs(t, drained(func(ctx context.Context) error { return errors.Join(ctx.Err(), errBoom) }), errBoom)
	assert.ErrorIs(t, drained(func(context.Context) error { return errors.Join(stage.ErrStopped, errBoom) }), errBoom)

	p := small()
	sink.Func(counting(p, 1), func(tick) error { return errors.Join(stage.ErrStopped, errBoom) })
	assert.ErrorIs(t, p.Run(t.Context()), errBoom)
}

func TestCancellationOfAnotherContextIsAFailure(t *testing.T) {
	p := small()
	sink.Discard(source.Push(p, func(context.Context, emitf) error { return context.Canceled }))
	assert.EqualError(t, p.Run(t.Context()), "Push: context canceled")
}

func TestCancelNeverPassesForACleanEnd(t *testing.T) {
	for range 200 {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancelCause(t.Context())
			p := small()
			f, s := newFeed(p)
			partial := record(total(s))
			go func() {
				f.send(1, 1)
				go cancel(errBoom)
				<-ctx.Done()
				close(f)
			}()
			err := p.Run(ctx)
			require.ErrorIs(t, err, context.Canceled)
			require.ErrorIs(t, err, errBoom)
			require.Empty(t, partial.values())
		})
	}
}

func TestCancelledContextStartsNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p := small()
	events := sink.Chan(source.Push(p, func(context.Context, emitf) error { return errBoom }))
	assert.Equal(t, context.Canceled, p.Run(ctx))
	_, open := <-events
	assert.False(t, open)
	assert.Equal(t, context.Canceled, small().Run(ctx))
}

func TestRunWaitsForUserCode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small()
		sink.Func(counting(p, long), func(tick) error {
			time.Sleep(25 * time.Hour)
			return nil
		})
		assert.ErrorIs(t, runBriefly(t, p), context.DeadlineExceeded)
		assert.Equal(t, 25*time.Hour, time.Since(epoch), "one call, and no other after the cancel")
	})
}
