package keyed

import (
	"cmp"
	"context"
	"hash/maphash"
	"math"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/stage"
)

// Engine runs a rule for each key. Its methods from Feed on are for the stage's steps. With
// workers they only note what is to be done, which happens by the end of the step; so
// what they are given must stay as it is until then.
type Engine struct {
	Config
	Stage *stage.Stage

	inputs []*Lane
	out    outlet
	keys   *keyType
	plain  bool // the streams have no keys
	layout layout
	seed   maphash.Seed

	shards   []*shard
	workers  *workers // nil for one
	starting sync.Mutex

	// These are for checkpoints.
	states    *codec.States
	ledger    ledger
	heldParts [2]heldParts

	ctx   context.Context
	bound event.Index
	round round
	swept int // keys that ticks have visited since the last pause
	progress
}

// progress is how far the engine has come.
type progress struct {
	now       event.Index // the highest watermark or event
	events    uint64      // that have been fed
	lastEvent event.Index
}

// outlet is a [stage.Output] without its type.
type outlet struct {
	writer
	typ     *untyped.Type
	valueAt uintptr
	reserve func(n int) ([]event.Index, unsafe.Pointer)
}

type writer interface {
	BatchSize() int
	Commit(n int)
	SetWatermark(mark event.Index)
}

// round is the work that has been noted since the last was done. Its events are numbered
// from 0, in their order.
type round struct {
	tasks  []task
	hashes []uint32 // of its events, task by task
	ticks  int

	// Of the tasks with two inputs: each event's index, and its row times 2 plus its input.
	index []event.Index
	picks []int32
}

// task is one call of Feed, Reach, Tick or End.
type task struct {
	kind  taskKind
	at    event.Index // of any but events
	bound event.Index
	first int // the number of its first event in the round, or of the next

	index  []event.Index // of its events
	values [2]untyped.Slice
	picks  []int32 // nil for the events of one input
	input  int     // which that is
	before uint64  // how many events came before the round
}

// locate returns the input and the row of one of the task's events, and the place of its hash.
func (t *task) locate(i int) (input, row, hash int) {
	if t.picks == nil {
		return t.input, i, t.first + i
	}
	input, row = int(t.picks[i]&1), int(t.picks[i]>>1)
	return input, row, t.first + row + input*t.values[0].Len()
}

type taskKind uint8

const (
	feedTask taskKind = iota
	reachTask
	lastReachTask
	tickTask
	endTask
)

func newEngine(spec stage.Spec, c Config, newRule func() rule) *Engine {
	e := &Engine{Config: c, keys: noKeys, seed: maphash.MakeSeed(), progress: progress{now: math.MinInt64}}
	e.MaxKeys, e.MaxTimers = min(c.MaxKeys, Most), min(c.MaxTimers, Most)
	spec.State = stage.Remember(&saved{e: (*savedEngine)(e)})
	e.Stage = stage.New(spec)
	shards := 1
	if c.Workers > 1 {
		shards = min(shardsPerWorker*min(c.Workers, maxShards), maxShards)
		e.workers = newWorkers(e, shards)
	}
	for range shards {
		e.shards = append(e.shards, &shard{e: e, rule: newRule()})
	}
	return e
}

func (e *Engine) addInput(l *Lane, keys *keyType) *Lane {
	e.plain = keys == nil
	value := l.typ.Reflect
	if keys != nil {
		field := value.Field(1)
		e.keys, value, l.valueAt = keys, field.Type, field.Offset
	}
	h := &e.shards[0].rule.inputs[len(e.inputs)]
	mustBe(value, h.in)
	e.keys.mustBe(cmp.Or(h.key, e.keys.typ.Reflect))
	e.inputs = append(e.inputs, l)
	return l
}

func (e *Engine) addOutput(typ *untyped.Type, w writer, reserve func(int) ([]event.Index, unsafe.Pointer)) {
	e.out = outlet{writer: w, typ: typ, reserve: reserve}
	value := typ.Reflect
	if !e.plain {
		e.keys.mustBe(value.Field(0).Type)
		value, e.out.valueAt = value.Field(1).Type, value.Field(1).Offset
	}
	mustBe(value, e.shards[0].rule.out)
}

// Run finishes the wiring of a stage that feeds the rule all its events in index order,
// and then their watermark.
func (e *Engine) Run() { e.Do(e.Step, e.End) }

// Do finishes the wiring, as [stage.Stage.Do] does.
func (e *Engine) Do(step, end func() error) {
	if key := e.shards[0].rule.start.key; key != nil {
		e.keys.mustBe(key)
	}
	e.layout = newLayout(e.keys.typ, e.shards[0].rule.state, e.Hold != nil && !e.Visitor)
	for _, s := range e.shards {
		s.init()
	}
	settled := func(f func() error) func(context.Context) error {
		if f == nil {
			return nil
		}
		return func(ctx context.Context) error {
			e.ctx = ctx
			err := f()
			err = cmp.Or(e.Settle(), err)
			e.report()
			return err
		}
	}
	e.Stage.Do(settled(step), settled(end))
}

// report shows what the engine holds in the stage's Stats.
func (e *Engine) report() {
	var total counts
	for _, s := range e.shards {
		total = total.plus(s.counts())
	}
	if e.plain {
		total.keys = 0
	}
	e.Stage.Holding(total.keys, total.timers, total.held)
}

// Step is the step of [Engine.Run].
func (e *Engine) Step() error {
	var events [2]untyped.Batch
	done := true
	for i, in := range e.inputs {
		events[i] = in.Take()
		done = done && in.Done()
	}
	if err := e.FeedBoth(events[0], events[1]); err != nil {
		return err
	}
	if done { // so no event can follow at the last watermark
		return e.reach(lastReachTask, e.Stage.Watermark())
	}
	return e.Reach(e.Stage.Watermark())
}

// Feed hands over events of the first input.
func (e *Engine) Feed(events untyped.Batch) error { return e.feedOne(0, &events) }

// FeedBoth hands over events of two inputs, in index order.
func (e *Engine) FeedBoth(left, right untyped.Batch) error {
	switch {
	case right.Len() == 0:
		return e.feedOne(0, &left)
	case left.Len() == 0:
		return e.feedOne(1, &right)
	}
	r, n := &e.round, left.Len()+right.Len()
	from := len(r.picks)
	r.index, r.picks = extended(r.index, n), extended(r.picks, n)
	t := e.note(feedTask)
	t.index, t.picks, t.values = r.index[from:], r.picks[from:], [2]untyped.Slice{left.Values, right.Values}
	if e.RightFirst {
		interleave(t.index, t.picks, right.Index, left.Index, 1)
	} else {
		interleave(t.index, t.picks, left.Index, right.Index, 0)
	}
	return e.feed(t)
}

func (e *Engine) feedOne(input int, events *untyped.Batch) error {
	if events.Len() == 0 {
		return nil
	}
	t := e.note(feedTask)
	t.index, t.input, t.values[input] = events.Index, input, events.Values
	return e.feed(t)
}

func (e *Engine) feed(t *task) error {
	e.round.hashes = extended(e.round.hashes, len(t.index))
	e.events += uint64(len(t.index))
	e.lastEvent = t.index[len(t.index)-1]
	e.now = e.lastEvent
	return e.proceed()
}

// Reach does what falls due before a watermark.
func (e *Engine) Reach(mark event.Index) error { return e.reach(reachTask, mark) }

func (e *Engine) reach(kind taskKind, mark event.Index) error {
	e.now = max(e.now, mark)
	e.note(kind).at = mark
	return e.proceed()
}

// Tick calls OnTick for every key, at an index.
func (e *Engine) Tick(at event.Index) error {
	e.note(tickTask).at = at
	e.round.ticks++
	e.swept += max(e.Len(), 1)
	return e.proceed()
}

// End calls OnEnd for every key, after any [Config.FlushAll].
func (e *Engine) End() error {
	if e.FlushAll {
		e.note(lastReachTask).at = math.MaxInt64
		if err := e.proceed(); err != nil {
			return err
		}
	}
	if e.shards[0].rule.onEnd == nil {
		return nil
	}
	e.note(endTask).at = e.now
	return e.proceed()
}

// SetBound gives the handlers of the events and ticks that follow an index of the step's
// choosing, such as the end of their bucket.
func (e *Engine) SetBound(at event.Index) { e.bound = at }

// SetWatermark is [stage.Output.SetWatermark].
func (e *Engine) SetWatermark(mark event.Index) { e.out.SetWatermark(mark) }

// LastEvent returns the index of the last event that was fed, if there has been one.
func (e *Engine) LastEvent() (event.Index, bool) { return e.lastEvent, e.events > 0 }

// Len returns the number of keys, as of the last [Engine.Settle].
func (e *Engine) Len() (keys int) {
	for _, s := range e.shards {
		keys += s.keyCount()
	}
	return keys
}

// note adds a task to the round.
func (e *Engine) note(kind taskKind) *task {
	r := &e.round
	r.tasks = extended(r.tasks, 1)
	t := &r.tasks[len(r.tasks)-1]
	*t = task{kind: kind, bound: e.bound, first: len(r.hashes), before: e.events - uint64(len(r.hashes))}
	return t
}

// proceed does the task that was just noted, unless workers are to do it along with more.
func (e *Engine) proceed() error {
	if e.workers != nil {
		if len(e.round.tasks) < maxTasks && e.round.ticks*e.workers.total.keys < maxEntries {
			return nil
		}
		return e.Settle()
	}
	s, t := e.shards[0], &e.round.tasks[0]
	e.hash(t, 0, len(t.index))
	s.do(t)
	e.round.reset()
	return s.err
}

// Settle does all that has been noted, and emits its results.
func (e *Engine) Settle() error {
	if e.workers == nil {
		e.shards[0].out.commit()
		return nil
	}
	defer e.round.reset()
	return e.workers.settle()
}

func (r *round) reset() {
	for i := range r.tasks {
		r.tasks[i].values = [2]untyped.Slice{} // they may be the user's
	}
	r.tasks, r.hashes, r.index, r.picks = r.tasks[:0], r.hashes[:0], r.index[:0], r.picks[:0]
	r.ticks = 0
}

// hash sets the hashes of a task's keys, from one place up to another. With two inputs, those
// of the first come first.
func (e *Engine) hash(t *task, from, to int) {
	if e.plain { // one key, whose hash stays 0
		return
	}
	hashes := e.round.hashes[t.first:]
	for i := range t.values {
		rows := t.values[i].Len()
		if start, end := max(from, 0), min(to, rows); start < end {
			keys := untyped.Field{First: t.values[i].At(start), Stride: e.inputs[i].typ.Size}
			e.keys.hash(e.seed, keys, hashes[start:end])
		}
		from, to, hashes = from-rows, to-rows, hashes[rows:]
	}
}

// interleave merges the indexes of two inputs, with ties going to a. Which comes next is a
// coin flip, so the loop counts and does not branch.
func interleave(index []event.Index, picks []int32, a, b []event.Index, inputOfA int) {
	i, j := 0, 0
	for uint(i) < uint(len(a)) && uint(j) < uint(len(b)) {
		x, y := a[i], b[j]
		pick := i<<1 | inputOfA
		if y < x {
			pick = j<<1 | (inputOfA ^ 1)
		}
		index[i+j], picks[i+j] = min(x, y), int32(pick)
		i, j = i+bit(x <= y), j+bit(y < x)
	}
	for ; i < len(a); i++ {
		index[i+j], picks[i+j] = a[i], int32(i<<1|inputOfA)
	}
	for ; j < len(b); j++ {
		index[i+j], picks[i+j] = b[j], int32(j<<1|(inputOfA^1))
	}
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// extended returns s with n more elements, which are arbitrary.
func extended[T any](s []T, n int) []T { return slices.Grow(s, n)[:len(s)+n] }

// valueType returns the type of an input's values.
func (e *Engine) valueType(input int) reflect.Type { return e.shards[0].rule.inputs[input].in }
