package stage

import (
	"context"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// These tests hold a pipeline at moments that are too short to meet by chance.

// byHand wires a source to a sink and readies them, but starts no goroutine.
func byHand(ctx context.Context, t *testing.T) (*Pipeline, *emitter, *cursor) {
	p := NewPipeline(Capacity(1))
	e := newEmitter(SourceConfig{Kind: event.Ticks}, untyped.TypeOf[int](), true)
	s := New(Spec{})
	in := s.addInput(e.wire(p, func(context.Context) error { return nil }), e.out.typ)
	s.Do(func(context.Context) error { return nil }, nil)
	require.NoError(t, p.start(ctx))
	t.Cleanup(func() { p.cancel(nil) })
	require.NoError(t, s.begin())
	return p, e, in
}

// lateContext has ended, but has yet to tell its children.
type lateContext struct {
	context.Context
	err error
}

func (c *lateContext) Err() error { return c.err }

func TestAChannelThatAHaltClosedIsNoCleanEnd(t *testing.T) {
	ctx := &lateContext{Context: context.Background()}
	_, _, in := byHand(ctx, t)
	in.end(ended)
	ctx.err = context.Canceled
	assert.ErrorIs(t, in.read(), ErrStopped)
	assert.False(t, in.done())
}

func TestAWriterThatBeganAfreshLowersNoQueuedWatermark(t *testing.T) {
	_, e, in := byHand(t.Context(), t)
	for _, at := range []event.Index{5, 9} {
		e.out.send(&parcel{Batch: untyped.Batch{Index: []event.Index{at}, Values: e.out.typ.Make(1), Watermark: at}})
	}
	e.out.mark.Store(int64(nothing))
	e.out.send(new(watermarkOnly(7)))
	for range 2 {
		require.NoError(t, in.read())
		assert.Len(t, in.take().Index, 1)
	}
}

func TestAWaitBeginsAnewIfTheEdgeHadRoomMeanwhile(t *testing.T) {
	p, e, in := byHand(t.Context(), t)
	l, writer := in.edge, e.node
	fill := func(at event.Index) {
		e.out.send(&parcel{Batch: untyped.Batch{Index: []event.Index{at}, Values: e.out.typ.Make(1), Watermark: at}})
	}
	until := func(done func() bool) bool {
		for i := 0; i < 1e6 && !done(); i++ {
			runtime.Gosched()
		}
		return done()
	}
	l.looped = true
	fill(0)

	// Hold the writer between its look at the edge and its search for a loop.
	p.waits.Lock()
	writer.moved.Store(-1)
	released := make(chan struct{})
	go func() {
		l.awaitRoom()
		close(released)
	}()
	require.True(t, until(func() bool { return writer.moved.Load() >= 0 }))
	require.NoError(t, in.read())
	fill(1)
	p.waits.Unlock()

	// Only the end of a wait adds to this, and nothing here would end one that slept.
	assert.True(t, until(func() bool { return writer.waited.Load() > 0 }), "the writer slept without a new search")
	writer.unblock()
	<-released
}
