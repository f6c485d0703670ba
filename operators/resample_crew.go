package operators

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators/internal/keyed"
)

// barCrew lets workers reduce the bars of a book. The book does its bookkeeping
// in order, but lists the calls of its reducers here as tasks. To settle them, the
// tasks of each key go to one worker, and then the results are emitted in order.
type barCrew[K comparable, In, Out any] struct {
	tasks  []barTask[K, In, Out]
	groups keyed.Groups
	err    error // from a reducer that panicked

	// These are in the order of groups.Rows.
	index   []event.Index
	samples []In
	results []Out
}

// mostTasks bounds the list, which a long fill would otherwise make huge.
const mostTasks = 1 << 14

// postpone lists a task on a key's bar.
func (b *barBook[T, K, In, Out, E]) postpone(task barTask[K, In, Out]) {
	c := b.crew
	c.tasks = append(c.tasks, task)
	c.groups.Add(task.slot.ID())
	if len(c.tasks) == mostTasks {
		b.settle()
	}
}

// settle does the tasks that are listed, if there is a crew.
func (b *barBook[T, K, In, Out, E]) settle() {
	c := b.crew
	if c == nil {
		return
	}
	n := len(c.tasks)
	c.index, c.samples, c.results = resized(c.index, n), resized(c.samples, n), resized(c.results, n)
	if c.err == nil {
		c.err = shareOut(&c.groups, b.workers, c.reduce)
	}
	for i := 0; i < n && c.err == nil; i++ {
		if task := &c.tasks[i]; task.kind != addSample {
			b.conclude(task, c.results[c.groups.Places[i]])
		}
	}
	c.tasks = c.tasks[:0]
	c.groups.Reset()
}

// reduce does the tasks of one slot. Samples that follow each other belong to one
// bar, and are added at once.
func (c *barCrew[K, In, Out]) reduce(g keyed.Group) error {
	from := g.From
	for i := g.From; i < g.To; i++ {
		task := &c.tasks[c.groups.Rows[i]]
		if task.kind != addSample {
			c.results[i] = task.result()
			from = i + 1
			continue
		}
		c.index[i], c.samples[i] = task.at, task.sample
		if i+1 == g.To || c.tasks[c.groups.Rows[i+1]].kind != addSample {
			task.reducer.Add(c.index[from:i+1], c.samples[from:i+1])
		}
	}
	return nil
}
