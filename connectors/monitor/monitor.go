package monitor

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"
	"weak"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/braid/braid/stage"
)

const (
	// linger is how long a pipeline is shown after its run. kafka.RunGroup starts a failed partition
	// again within a minute, so one that is not back by now has gone to another process.
	linger = 2 * time.Minute
	// mostEnded bounds the pipelines that are remembered after their run.
	mostEnded = 256
)

// Monitor watches pipelines. It is an [http.Handler] and a [prometheus.Collector], and is safe for
// concurrent use. Make one with [New].
type Monitor struct {
	stallAfter time.Duration
	metrics    http.Handler

	mu      sync.Mutex // guards the fields below, and every watch
	watches map[identity]*watch
	runs    int64
}

// identity tells a pipeline from the others.
type identity struct {
	name      string
	partition int // or whole
}

// whole is the partition of a pipeline that is not one of a group.
const whole = -1

// watch is one run of a pipeline.
type watch struct {
	identity
	run      int64                        // numbers the runs of a monitor
	pipeline weak.Pointer[stage.Pipeline] // weak, so that one which is never run is not kept for ever
	failures failures                     // with those of the runs that it replaced
	last     *report                      // nil until the run has ended
	ended    time.Time
}

// Option configures a [Monitor].
type Option struct{ set func(*Monitor) }

// StallAfter sets how long a stage may make no progress before its pipeline counts as stalled. The
// default is a minute. Raise it above your slowest call. It panics unless d is positive.
func StallAfter(d time.Duration) Option {
	if d <= 0 {
		panic(fmt.Sprintf("monitor.StallAfter(%v): it must be positive", d))
	}
	return Option{func(m *Monitor) { m.stallAfter = d }}
}

// New returns a monitor that watches nothing yet.
func New(opts ...Option) *Monitor {
	m := &Monitor{stallAfter: time.Minute, watches: map[identity]*watch{}}
	for _, o := range opts {
		if o.set != nil {
			o.set(m)
		}
	}
	own := prometheus.NewRegistry()
	own.MustRegister(m)
	m.metrics = promhttp.HandlerFor(own, promhttp.HandlerOpts{})
	return m
}

// Watch adds a pipeline, before or during its run. The pipelines of a group share a name, and are
// told apart by [stage.Pipeline.Partition]. A pipeline replaces the one with the same name and partition.
//
// There is nothing to undo. When the run ends, the monitor lets go of the pipeline and drops its
// metrics, and the page shows its last figures for two minutes. A failed pipeline stays until it is
// replaced. A failed partition stays for two minutes at most, since another process may have taken it.
func (m *Monitor) Watch(name string, p *stage.Pipeline) {
	if p == nil {
		panic(fmt.Sprintf("monitor.Watch(%q): the pipeline is nil", name))
	}
	w := &watch{identity: identity{validText(name), whole}, pipeline: weak.Make(p)}
	if number, of := p.Partition(); of > 0 {
		w.partition = number
	}
	added := m.add(w)
	if added {
		p.AfterRun(func(failed bool) { m.end(w, lastReport(p, failed)) })
	}
}

// add reports false if the pipeline is being watched under that name already.
func (m *Monitor) add(w *watch) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.forget()
	if old := m.watches[w.identity]; old != nil {
		if old.pipeline == w.pipeline {
			return false
		}
		w.failures = old.failures
	}
	m.runs++
	w.run, m.watches[w.identity] = m.runs, w
	return true
}

// end keeps the last figures of a run in place of its pipeline.
func (m *Monitor) end(w *watch, last report) {
	m.mu.Lock()
	defer m.mu.Unlock()
	w.last, w.ended = &last, time.Now()
	if last.Status == failed {
		w.failures = failures{Count: w.failures.Count + 1, Last: w.ended, Why: last.Problem}
	}
	m.forget()
}

// forget drops the pipelines that are of no more interest. The caller holds m.mu.
func (m *Monitor) forget() {
	var ended []*watch
	for id, w := range m.watches {
		if w.expired() {
			delete(m.watches, id)
		} else if w.last != nil {
			ended = append(ended, w)
		}
	}
	if len(ended) <= mostEnded {
		return
	}
	// The oldest go first, and failures last.
	slices.SortFunc(ended, func(a, b *watch) int {
		return cmp.Or(cmp.Compare(oneIf(a.last.Status == failed), oneIf(b.last.Status == failed)), a.ended.Compare(b.ended))
	})
	for _, w := range ended[:len(ended)-mostEnded] {
		delete(m.watches, w.identity)
	}
}

func (w *watch) expired() bool {
	switch {
	case w.last == nil:
		return w.pipeline.Value() == nil
	case w.last.Status == failed && w.partition == whole:
		return false
	}
	return time.Since(w.ended) >= linger
}

// reports describes every pipeline, in the order of names and partitions.
func (m *Monitor) reports() []report {
	watches, pipelines := m.current()
	all := make([]report, 0, len(watches))
	for i, w := range watches {
		var r report
		switch {
		case w.last != nil:
			r = *w.last
		case pipelines[i] != nil:
			r = liveReport(pipelines[i], m.stallAfter)
		default:
			continue
		}
		r.identity, r.run, r.failures = w.identity, w.run, w.failures
		all = append(all, r)
	}
	return all
}

// current returns a copy of each watch, and its pipeline or nil, so that they can be read with no lock held.
func (m *Monitor) current() (watches []watch, pipelines []*stage.Pipeline) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.forget()
	inOrder := slices.SortedFunc(maps.Values(m.watches), func(a, b *watch) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.partition, b.partition))
	})
	for _, w := range inOrder {
		watches, pipelines = append(watches, *w), append(pipelines, w.pipeline.Value())
	}
	return watches, pipelines
}

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
