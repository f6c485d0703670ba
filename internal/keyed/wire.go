package keyed

import (
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/stage"
)

// One makes the stage that runs a rule over one stream.
func One[K comparable, S, In, Out any](from stage.Stream[event.Keyed[K, In]], spec stage.Spec, c Config, r Rule[S, Out]) stage.Stream[event.Keyed[K, Out]] {
	e := New(spec, c, func() Rule[S, Out] { return r })
	Input(e, from)
	out := Output[K, Out](e)
	e.Run()
	return out
}

// Two is One for two streams. It ends with both.
func Two[K comparable, S, L, R, Out any](left stage.Stream[event.Keyed[K, L]], right stage.Stream[event.Keyed[K, R]],
	spec stage.Spec, c Config, r Rule[S, Out],
) stage.Stream[event.Keyed[K, Out]] {
	e := New(spec, c, func() Rule[S, Out] { return r })
	Input(e, left)
	Input(e, right)
	out := Output[K, Out](e)
	e.Run()
	return out
}

// New begins a stage. Connect it with [Input] and [Output], and finish it with
// [Engine.Run] or [Engine.Do]. Each shard gets a rule of its own, which may so have
// scratch space.
func New[S, Out any](spec stage.Spec, c Config, newRule func() Rule[S, Out]) *Engine {
	return newEngine(spec, c, func() rule { return eraseRule(newRule()) })
}

// Input adds the engine's first input, or its second.
func Input[K comparable, V any](e *Engine, from stage.Stream[event.Keyed[K, V]]) *Lane {
	return e.addInput(LaneOf(e.Stage, from), keysOf[K]())
}

// PlainInput is Input for a stream with no keys, whose events are those of one key.
func PlainInput[V any](e *Engine, from stage.Stream[V]) *Lane {
	return e.addInput(LaneOf(e.Stage, from), nil)
}

// Output adds the engine's output, after its inputs.
func Output[K comparable, V any](e *Engine) stage.Stream[event.Keyed[K, V]] {
	return PlainOutput[event.Keyed[K, V]](e)
}

// PlainOutput is Output for an engine whose inputs have no keys.
func PlainOutput[E any](e *Engine) stage.Stream[E] {
	out := stage.Out[E](e.Stage)
	e.addOutput(untyped.TypeOf[E](), out, func(n int) ([]event.Index, unsafe.Pointer) {
		index, values := out.Reserve(n)
		return index, unsafe.Pointer(unsafe.SliceData(values))
	})
	return out.Stream()
}

// Routed is Output for a stage with several outputs of its own. It calls route for each result, which must not keep it.
func Routed[K comparable, V any](e *Engine, batchSize func() int, route func(at event.Index, result *event.Keyed[K, V])) {
	var index []event.Index
	var results []event.Keyed[K, V]
	commit := func(n int) {
		for i := range n {
			route(index[i], &results[i])
		}
		clear(results[:n])
	}
	e.addOutput(untyped.TypeOf[event.Keyed[K, V]](), router{batchSize, commit}, func(n int) ([]event.Index, unsafe.Pointer) {
		index, results = extended(index[:0], n), extended(results[:0], n)
		return index, unsafe.Pointer(unsafe.SliceData(results))
	})
}

type router struct {
	batchSize func() int
	commit    func(n int)
}

func (r router) BatchSize() int { return r.batchSize() }
func (r router) Commit(n int)   { r.commit(n) }

func (r router) SetWatermark(event.Index) {
	panic("the outputs of a routed engine have its input's watermark")
}

// Lane is a [stage.Input] without its type.
type Lane struct {
	reader
	typ  *untyped.Type
	read func(take bool) untyped.Batch

	valueAt uintptr // where the value lies in an event
}

type reader interface {
	Info() stage.Info
	Skip(n int)
	Done() bool
	Passed(at event.Index) bool
	Watermark() event.Index
}

// LaneOf adds an input to a stage.
func LaneOf[T any](s *stage.Stage, from stage.Stream[T]) *Lane {
	in, typ := stage.In(s, from), untyped.TypeOf[T]()
	return &Lane{reader: in, typ: typ, read: func(take bool) untyped.Batch {
		if take {
			return untyped.BatchOf(typ, in.Take())
		}
		return untyped.BatchOf(typ, in.Peek())
	}}
}

// Peek is [stage.Input.Peek].
func (l *Lane) Peek() untyped.Batch { return l.read(false) }

// Take is [stage.Input.Take].
func (l *Lane) Take() untyped.Batch { return l.read(true) }
