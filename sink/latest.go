package sink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"sync"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
)

// Latest keeps each key's latest event in a table that any goroutine can read, such as an
// HTTP handler. A checkpoint holds the table, so it gives the same answers after a restart.
// It takes [ExpireAfter] and [MaxKeys].
func Latest[K comparable, V any](s stage.Stream[event.Keyed[K, V]], opts ...TableOption) *Table[K, V] {
	t := &Table[K, V]{watchers: map[*watcher[K, V]]func() bool{}}
	type key = keyed.Key[event.Event[V], struct{}]
	spec, config := t.configure(opts)
	spec.Close = t.close
	t.engine = keyed.New(spec, config, func() keyed.Rule[event.Event[V], struct{}] {
		return keyed.Rule[event.Event[V], struct{}]{
			OnEvent: keyed.Each(func(k *key, v V) {
				*k.State() = event.Event[V]{Index: k.Now(), Value: v}
				t.note(&k.Cursor, k.State(), false)
			}),
			OnIdle: func(k *key) {
				t.note(&k.Cursor, k.State(), true)
				k.Forget()
			},
		}
	})
	keyed.Input(t.engine, s)
	t.engine.Do(t.step, nil)
	return t
}

// TableOption configures [Latest].
type TableOption struct {
	expiry  *offset.Span
	maxKeys int
	err     error
}

// ExpireAfter drops a key that has had no event for more than a span of the index. The
// watermark drives that, so it needs no event.
func ExpireAfter[S event.Span](idle S) TableOption {
	span := offset.Of(idle)
	if span.N < 0 {
		return TableOption{err: fmt.Errorf("ExpireAfter(%v): cannot be negative", span)}
	}
	return TableOption{expiry: &span}
}

// MaxKeys sets how many keys a table may hold. One more fails the run. The default is 2,000,000.
func MaxKeys(n int) TableOption {
	if n < 1 {
		return TableOption{err: fmt.Errorf("MaxKeys(%d): must be at least 1", n)}
	}
	return TableOption{maxKeys: n}
}

// Table is what [Latest] fills. It is safe for any goroutine, before, during and after the
// run. It shares the values with its readers, so do not change what they refer to.
type Table[K comparable, V any] struct {
	tableCore
	watchers map[*watcher[K, V]]func() bool // with what stops the watch on its context
	news     []Change[K, V]                 // of the step under way, if anyone watches
}

// tableCore is the part of a Table that does not depend on its types.
type tableCore struct {
	engine  *keyed.Engine
	settled chan struct{} // closed once it is ready, or never will be

	mu    sync.RWMutex // guards the engine, the fields below and those of the Table
	ready bool
	over  bool
	err   error // the run's, once it is over
}

var expiryInName = regexp.MustCompile(`ExpireAfter\([^)]*\)`)

func (t *tableCore) configure(opts []TableOption) (stage.Spec, keyed.Config) {
	t.settled = make(chan struct{})
	all := TableOption{maxKeys: keyed.DefaultMaxKeys}
	for _, o := range opts {
		all = TableOption{cmp.Or(o.expiry, all.expiry), cmp.Or(o.maxKeys, all.maxKeys), errors.Join(all.err, o.err)}
	}
	spec := stage.Spec{Name: "Latest", Tuning: expiryInName, Err: all.err}
	config := keyed.Config{Workers: 1, MaxKeys: all.maxKeys, Idle: keyed.Never, IdleMayChange: true, EventStates: true, OptionsIn: "sink"}
	if span := all.expiry; span != nil {
		spec.Name, config.Idle = fmt.Sprintf("Latest(ExpireAfter(%v))", span), span.N
		spec.Describe = func(out *stage.Info, _ []stage.Info) error { return span.Fits(out.Kind) }
	}
	return spec, config
}

func (t *Table[K, V]) step() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.settle(true)
	defer t.tell()
	return t.engine.Step()
}

// settle lets the readers in, or tells them that they wait in vain. The caller holds t.mu.
func (t *tableCore) settle(ready bool) {
	if !t.ready && !t.over {
		t.ready = ready
		close(t.settled)
	}
}

func (t *Table[K, V]) close(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.settle(err == nil) // a job that had finished takes no step
	t.over, t.err = true, err
	for w, stopWatching := range t.watchers {
		stopWatching()
		w.end(err)
	}
	clear(t.watchers)
}

// Ready reports whether the run has started, and the table been restored. Until then it is
// empty, which says nothing of any key.
func (t *Table[K, V]) Ready() bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.ready
}

// Await waits until the table is ready. If the run does not start, it returns the reason.
func (t *Table[K, V]) Await(ctx context.Context) error {
	select {
	case <-t.settled:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if t.Ready() {
		return nil
	}
	return t.err
}

// Get returns a key's latest event, and false if it has none or the table is not ready.
func (t *Table[K, V]) Get(key K) (event.Event[V], bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if t.ready {
		if latest := keyed.Find[K, event.Event[V]](t.engine, key); latest != nil {
			return *latest, true
		}
	}
	return event.Event[V]{}, false
}

// Len returns the number of keys.
func (t *Table[K, V]) Len() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if !t.ready {
		return 0
	}
	return t.engine.Len()
}

// Rows returns a copy of the table at one moment. The keys are in the order of their first
// events or, with [ExpireAfter], of their latest.
func (t *Table[K, V]) Rows() []event.Event[event.Keyed[K, V]] {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.rows()
}

func (t *Table[K, V]) rows() []event.Event[event.Keyed[K, V]] {
	if !t.ready {
		return nil
	}
	rows := make([]event.Event[event.Keyed[K, V]], 0, t.engine.Len())
	for key, latest := range keyed.All[K, event.Event[V]](t.engine) {
		rows = append(rows, event.Event[event.Keyed[K, V]]{Index: latest.Index, Value: event.Keyed[K, V]{Key: key, Value: latest.Value}})
	}
	return rows
}
