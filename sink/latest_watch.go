package sink

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/keyed"
)

// Change is a new event for a key of a [Table], or the key's expiry.
type Change[K comparable, V any] struct {
	Key K
	// Event is the key's latest, which for an expiry is the one that is dropped.
	Event   event.Event[V]
	Expired bool
}

// Watch waits until the table is ready, and returns its rows and the changes from that very
// moment on. The changes end with the run, and give an error last if that failed or ctx has
// ended. Range over them once, or end ctx.
//
// The pipeline never waits for a reader. One that falls 65,536 changes behind may skip to each
// key's latest, so that its copy of the table still comes out right.
func (t *Table[K, V]) Watch(ctx context.Context) (rows []event.Event[event.Keyed[K, V]], changes iter.Seq2[Change[K, V], error], err error) {
	if err := t.Await(ctx); err != nil {
		return nil, nil, err
	}
	w := &watcher[K, V]{wake: make(chan struct{}, 1), crowded: manyChanges}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.over {
		w.end(t.err)
	} else {
		t.watchers[w] = context.AfterFunc(ctx, func() { t.leave(w, context.Cause(ctx)) })
	}
	return t.rows(), func(yield func(Change[K, V], error) bool) {
		defer t.leave(w, nil)
		w.deliver(yield)
	}, nil
}

func (t *Table[K, V]) leave(w *watcher[K, V], cause error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.drop(w, cause)
}

// drop is leave for a caller that holds t.mu.
func (t *Table[K, V]) drop(w *watcher[K, V], cause error) {
	if stopWatching := t.watchers[w]; stopWatching != nil {
		stopWatching()
		delete(t.watchers, w)
		w.end(cause)
	}
}

func (t *Table[K, V]) note(k *keyed.Cursor, latest *event.Event[V], expired bool) {
	if len(t.watchers) > 0 {
		t.news = append(t.news, Change[K, V]{*keyed.KeyOf[K](k), *latest, expired})
	}
}

var errFarBehind = errors.New("the reader of the table has fallen too far behind: watch it anew")

// tell hands the news of a step to the watchers. The caller holds t.mu.
func (t *Table[K, V]) tell() {
	if len(t.news) == 0 {
		return
	}
	for w := range t.watchers {
		// Only keys that have come and gone can make a queue much longer than the table.
		if w.add(t.news) > 4*t.engine.Len()+16*manyChanges {
			t.drop(w, errFarBehind)
		}
	}
	clear(t.news)
	t.news = t.news[:0]
}

const manyChanges = 1 << 16

// watcher is the queue of one Watch.
type watcher[K comparable, V any] struct {
	wake chan struct{}

	mu      sync.Mutex // taken after that of the table
	queue   []Change[K, V]
	crowded int // the length at which the queue is thinned out
	over    bool
	err     error
}

// add returns the length of the queue.
func (w *watcher[K, V]) add(news []Change[K, V]) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queue = append(w.queue, news...)
	if len(w.queue) > w.crowded {
		w.queue = lastOfEachKey(w.queue)
		w.crowded = max(2*len(w.queue), manyChanges)
	}
	w.rouse()
	return len(w.queue)
}

func lastOfEachKey[K comparable, V any](changes []Change[K, V]) (kept []Change[K, V]) {
	seen := map[K]bool{}
	for _, c := range slices.Backward(changes) {
		if !seen[c.Key] {
			seen[c.Key], kept = true, append(kept, c)
		}
	}
	slices.Reverse(kept)
	return kept
}

func (w *watcher[K, V]) end(cause error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.over, w.err = true, cause
	w.rouse()
}

func (w *watcher[K, V]) rouse() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *watcher[K, V]) deliver(yield func(Change[K, V], error) bool) {
	for {
		w.mu.Lock()
		queue, over, err := w.queue, w.over, w.err
		w.queue = nil
		w.mu.Unlock()
		for _, c := range queue {
			if !yield(c, nil) {
				return
			}
		}
		if over && err != nil {
			yield(Change[K, V]{}, err)
		}
		if over {
			return
		}
		<-w.wake
	}
}
