package stage

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/braid/braid/internal/base/queue"
)

// lineup holds the jobs of a crew that have not started, and says which is next: the oldest that is ready. If jobs have
// keys, one is ready only when those of its key before it have returned.
type lineup struct {
	keyOf func(event unsafe.Pointer) any // nil if they have none

	fresh  queue.FIFO[*job] // those that were ready when they came
	freed  []*job           // those that became ready later, in order
	latest map[any]*job     // of each key that has a job which has not returned
	added  uint64
	failed uint64 // the number of the first job that has; or 0
}

// linedUp is a job's place in the lineup.
type linedUp struct {
	number uint64
	key    any
	behind *job // the next of its key
}

func (l *lineup) add(j *job) {
	l.added++
	j.linedUp = linedUp{number: l.added}
	if l.keyOf == nil {
		l.fresh.Push(j)
		return
	}
	if l.latest == nil {
		l.latest = map[any]*job{}
	}
	j.key = l.keyOf(j.events.Batch().Values.At(0))
	if ahead := l.latest[j.key]; ahead != nil {
		ahead.behind = j
	} else {
		l.fresh.Push(j)
	}
	if same := j.key; same == j.key { // a NaN equals no key, and could not be removed again
		l.latest[j.key] = j
	}
}

// ready returns how many jobs are.
func (l *lineup) ready() int { return l.fresh.Len() + len(l.freed) }

// first returns the oldest job that is ready, or nil.
func (l *lineup) first() *job {
	switch {
	case len(l.freed) > 0 && (l.fresh.Len() == 0 || l.freed[0].number < (*l.fresh.At(0)).number):
		return l.freed[0]
	case l.fresh.Len() > 0:
		return *l.fresh.At(0)
	}
	return nil
}

// hasNext reports whether a job may start. After a failure only those before it do, as its error waits for their results.
func (l *lineup) hasNext() bool {
	j := l.first()
	return j != nil && (l.failed == 0 || j.number < l.failed)
}

// next takes that job.
func (l *lineup) next() *job {
	j := l.first()
	if len(l.freed) > 0 && j == l.freed[0] {
		l.freed = slices.Delete(l.freed, 0, 1)
		return j
	}
	return l.fresh.Pop()
}

// finish is for a job whose call has returned nil. It reports whether that has made another ready.
func (l *lineup) finish(j *job) bool {
	key, next := j.key, j.behind
	j.key, j.behind = nil, nil
	if next == nil {
		delete(l.latest, key)
		return false
	}
	place, _ := slices.BinarySearchFunc(l.freed, next.number, func(j *job, number uint64) int { return cmp.Compare(j.number, number) })
	l.freed = slices.Insert(l.freed, place, next)
	return true
}

// fail is for a job whose call has failed.
func (l *lineup) fail(j *job) {
	if l.failed == 0 || j.number < l.failed {
		l.failed = j.number
	}
}
