package keyed

import (
	"sort"
	"sync/atomic"

	"github.com/braid/braid/stage"
)

const (
	// There are more shards than workers, so that a worker which starts late or has heavy
	// keys holds up no other.
	shardsPerWorker = 4
	maxShards       = 255
	// maxTasks bounds a round, which a long fill would otherwise make huge.
	maxTasks = 1 << 10
	// smallRound is the fewest events or keys that are worth waking workers for.
	smallRound = 64
	ownerBits  = 14
)

// workers does the rounds of an engine that has several shards.
type workers struct {
	e *Engine
	// owners gives a shard plus 1 to the leading bits of each hash. They are dealt out as
	// they first come, so that even a few keys are spread evenly.
	owners  [1 << ownerBits]uint8
	dealt   int
	dealtTo []uint8 // the shard of each event
	numbers []int32 // of the events, shard by shard
	merger
}

func newWorkers(e *Engine, shards int) *workers { return &workers{e: e, merger: newMerger(e, shards)} }

// shardOf returns the shard of the keys with a hash.
func (e *Engine) shardOf(hash uint32) *shard {
	if e.workers == nil {
		return e.shards[0]
	}
	return e.shards[e.workers.ownerOf(hash)]
}

func (w *workers) ownerOf(hash uint32) int {
	owner := &w.owners[hash>>(32-ownerBits)]
	if *owner == 0 {
		*owner = uint8(w.dealt%len(w.e.shards) + 1)
		w.dealt++
	}
	return int(*owner) - 1
}

// settle does the round.
func (w *workers) settle() error {
	e := w.e
	if len(e.round.tasks) == 0 {
		return nil
	}
	if err := w.hash(); err != nil {
		return err
	}
	w.deal()
	defer w.out.commit()
	for first := true; ; first = false {
		err := w.share(len(e.shards), !first || w.isLarge(), func(i int) {
			e.shards[i].compact()
			e.shards[i].work()
		})
		if err != nil {
			return err
		}
		if first && w.isPlain() {
			return w.gather()
		}
		done, err := w.merge()
		if done || err != nil {
			return err
		}
	}
}

// tidy removes from the logs what has been merged, which the shards otherwise leave to
// their next round.
func (e *Engine) tidy() {
	for _, s := range e.shards {
		if s.log == nil {
			continue
		}
		for len(s.log.turns) < len(s.log.timers) { // the stage was stopped in a round
			e.workers.turns++
			s.log.turns = append(s.log.turns, e.workers.turns)
		}
		s.compact()
	}
}

// isLarge reports whether the round is worth waking the workers for.
func (w *workers) isLarge() bool {
	r, work := &w.e.round, len(w.e.round.hashes)
	for i := 0; i < len(r.tasks) && work < smallRound; i++ {
		if kind := r.tasks[i].kind; kind == tickTask || kind == endTask {
			work += w.total.keys + w.total.held
		}
	}
	return work >= smallRound
}

// hash hashes the round's keys.
func (w *workers) hash() error {
	const piece = 512
	tasks, n := w.e.round.tasks, len(w.e.round.hashes)
	return w.share((n+piece-1)/piece, n >= 4*piece, func(i int) {
		from, to := i*piece, min((i+1)*piece, n)
		j := sort.Search(len(tasks), func(j int) bool { return tasks[j].first+len(tasks[j].index) > from })
		for ; j < len(tasks) && tasks[j].first < to; j++ {
			t := &tasks[j]
			w.e.hash(t, from-t.first, to-t.first)
		}
	})
}

// deal gives each shard the numbers of its events.
func (w *workers) deal() {
	r := &w.e.round
	w.dealtTo, w.numbers = extended(w.dealtTo[:0], len(r.hashes)), extended(w.numbers[:0], len(r.hashes))
	var places [maxShards + 1]int32 // first how many each shard gets, and then where its next goes
	for j := range r.tasks {
		t := &r.tasks[j]
		dealtTo := w.dealtTo[t.first:][:len(t.index)]
		for i := range dealtTo {
			_, _, hash := t.locate(i)
			owner := uint8(w.ownerOf(r.hashes[hash]))
			dealtTo[i] = owner
			places[owner]++
		}
	}
	var first int32
	for i, s := range w.e.shards {
		end := first + places[i]
		s.log.events, s.log.started, s.log.task = w.numbers[first:end], 0, 0
		places[i], first = first, end
	}
	numbers := w.numbers
	for number, owner := range w.dealtTo {
		numbers[places[owner]] = int32(number)
		places[owner]++
	}
}

// share calls do with each number below n: on the workers if wide, and otherwise here.
func (w *workers) share(n int, wide bool, do func(i int)) error {
	if !wide {
		for i := range n {
			do(i)
		}
		return nil
	}
	var claimed atomic.Int64
	return stage.Parallel(min(w.e.Workers, n), func(int) error {
		for i := int(claimed.Add(1)) - 1; i < n; i = int(claimed.Add(1)) - 1 {
			do(i)
		}
		return nil
	})
}
