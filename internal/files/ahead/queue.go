package ahead

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/braid/braid/internal/files/lines"
)

const (
	// maxWorkers is as many as one reader can keep up with.
	maxWorkers = 3
	// depth is how many blocks may lie ahead of the reader's.
	depth = 6
	// alone is how many blocks are prepared before workers are worth their start and their memory.
	alone = 4
)

// readingAhead counts the queues of the process that have workers. More of them than cores
// would gain nothing, and a job that merges many files would hold blocks for each.
var readingAhead atomic.Int64

// Queue hands a reader the block of each chunk that it comes to. The zero value prepares
// each when it is asked for. Only the reader's goroutine may call its methods.
type Queue struct {
	own     worker
	current *Block
	pending []*Block // in the order of the file
	spare   []*Block

	served   int // blocks
	parallel bool
	jobs     chan *Block // nil until the workers have started
	workers  sync.WaitGroup
}

// UseWorkers lets the queue read ahead in a stored file and prepare blocks on other
// goroutines, until [Queue.Stop].
func (q *Queue) UseWorkers() { q.parallel = runtime.GOMAXPROCS(0) > 1 }

// Stop drops all blocks, and waits for the workers to end.
func (q *Queue) Stop() {
	q.Drop()
	if q.jobs != nil {
		close(q.jobs)
		q.workers.Wait()
		readingAhead.Add(-1)
	}
	q.parallel, q.jobs = false, nil
}

// Drop lets go of all blocks.
func (q *Queue) Drop() {
	for len(q.pending) > 0 {
		q.pop()
	}
	q.release()
}

// Block returns the block of the cursor's chunk, which is good until the next call. New
// blocks follow plan. It returns nil if there is no plan, or the chunk does not suit one.
func (q *Queue) Block(cur *lines.Cursor, plan *Plan) *Block {
	if plan == nil {
		q.Drop()
		return nil
	}
	chunk := cur.Chunk()
	q.release()
	for len(q.pending) > 0 && q.pending[0].chunk != chunk { // a row of many lines has passed it
		q.pop()
		q.release()
	}
	prepared := len(q.pending) > 0
	if q.served++; q.parallel && q.served > alone {
		q.readAhead(cur, plan)
	}
	if prepared {
		q.pop()
	} else if Suits(chunk) {
		q.current = q.newBlock(chunk, plan)
		q.own.prepare(q.current)
	}
	return q.current
}

// readAhead gives the workers the chunks that follow the last they were given.
func (q *Queue) readAhead(cur *lines.Cursor, plan *Plan) {
	last := cur.Chunk()
	if n := len(q.pending); n > 0 {
		last = q.pending[n-1].chunk
	}
	// Very long lines would make the memory that lies ahead large.
	for len(q.pending) < min(1+q.served-alone, depth) && Suits(last) {
		next, ok := cur.After(last)
		if !ok || q.jobs == nil && !q.start() {
			return
		}
		b := q.newBlock(next, plan)
		q.pending, last = append(q.pending, b), next
		q.jobs <- b
	}
}

// start starts the workers, and reports whether it could.
func (q *Queue) start() bool {
	cores := runtime.GOMAXPROCS(0)
	if readingAhead.Add(1) > int64(cores) {
		readingAhead.Add(-1)
		return false
	}
	jobs := make(chan *Block, depth)
	q.jobs = jobs
	for range min(cores-1, maxWorkers) {
		q.workers.Go(func() {
			var w worker
			for b := range jobs {
				w.do(b)
			}
		})
	}
	return true
}

func (w *worker) do(b *Block) {
	w.prepare(b)
	b.done <- struct{}{}
}

// pop makes the first pending block the current one. Until that is ready, the reader's
// goroutine prepares blocks too.
func (q *Queue) pop() {
	q.release()
	b := q.pending[0]
	q.current, q.pending = b, slices.Delete(q.pending, 0, 1)
	for len(b.done) == 0 {
		select {
		case <-b.done:
			return
		case other := <-q.jobs:
			q.own.do(other)
		}
	}
	<-b.done
}

func (q *Queue) release() {
	if b := q.current; b != nil {
		b.chunk, b.Text = lines.Chunk{}, "" // a chunk keeps all later ones alive
		q.current, q.spare = nil, append(q.spare, b)
	}
}

func (q *Queue) newBlock(chunk lines.Chunk, plan *Plan) (b *Block) {
	if n := len(q.spare); n > 0 {
		b, q.spare = q.spare[n-1], q.spare[:n-1]
	} else {
		b = &Block{done: make(chan struct{}, 1)}
	}
	b.chunk, b.Plan = chunk, plan
	return b
}
