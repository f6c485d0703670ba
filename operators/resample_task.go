package operators

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// barTask is one thing that a book does with a key's bar.
type barTask[K comparable, In, Out any] struct {
	kind    taskKind
	at      event.Index
	sample  In
	reducer window.Reducer[In, Out]
	key     K // the slot may have another by the time the task is done
	slot    *barSlot[K, In, Out]
}

type taskKind uint8

const (
	addSample taskKind = iota
	showBar            // emit the forming bar
	finishBar
	dropBar
	fillBar
)

// result does the reducer's part of a task that is not addSample. It may run on a worker.
func (t *barTask[K, In, Out]) result() (bar Out) {
	if t.kind == showBar || t.kind == finishBar {
		bar = t.reducer.Result()
	}
	if t.kind == finishBar || t.kind == dropBar {
		t.reducer.Reset()
	}
	return bar
}

// conclude does the book's part of such a task, in the order of the tasks.
func (b *barBook[T, K, In, Out, E]) conclude(task *barTask[K, In, Out], result Out) {
	switch task.kind {
	case showBar:
		b.out.Emit(task.at, b.pack(task.key, result, true))
	case fillBar:
		b.out.Emit(task.at, b.pack(task.key, b.empty(task.slot.State.last), false))
	case finishBar:
		if b.empty != nil {
			task.slot.State.last = result
		}
		b.out.Emit(task.at, b.pack(task.key, result, false))
		b.spare = append(b.spare, task.reducer)
	case dropBar:
		b.spare = append(b.spare, task.reducer)
	}
}
