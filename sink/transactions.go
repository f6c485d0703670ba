package sink

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/stage"
)

// Destination is something with transactions, for [Transactions] to write to. Beside the rows it
// keeps one record of progress: a short line of ASCII, which it need not understand.
//
// Open and Write are required. They are called one at a time, and must return soon after
// their context ends. An error from either fails the run, unless it is marked with [Retry].
type Destination[T any] struct {
	// Name, Err and Claims are those of the sink's [stage.Spec].
	Name   string
	Err    error
	Claims string

	// Open returns the record, or "" if there is none. It is called at each start, and
	// again after each error that is marked with [Retry].
	Open func(ctx context.Context) (record string, err error)
	// Write writes the rows and changes the record from one text to another, all in one
	// transaction. The first call of a run has no rows. Write may keep the slice.
	//
	// It must not commit unless the record is still from. Either it compares the record in
	// its transaction, or Open fences: it ends every transaction under way, and makes the
	// later ones of earlier callers fail. Mark either failure with [Retry].
	Write func(ctx context.Context, rows []event.Event[T], from, to string) error
	// Close, if set, is called once after the last of those calls, even if there was none.
	Close func()

	// MaxRows is the most rows in a transaction. The default is 16,384.
	MaxRows int
	// Forget tells a user how to remove the record, for the errors whose remedy that is.
	// It completes "To start afresh, ...".
	Forget string
}

// Retry marks an error of a [Destination] that may pass, or that leaves the outcome of a commit
// unknown. The sink pauses, asks the destination for its record, and goes on from there.
// Retry returns nil for nil.
func Retry(err error) error {
	if err == nil {
		return nil
	}
	return &passing{err}
}

type passing struct{ error }

func (p *passing) Unwrap() error { return p.error }

// Transactions writes each event of s to a destination exactly once, in order.
//
// Under [stage.Checkpoints] the rows wait in the checkpoint, and are written once that is on
// disk, each transaction with a record of how far they have come. A resumed run passes over
// what the record says was written. If many rows wait, the sink asks for a checkpoint early.
// A destination that has the record of another job, or one that does not fit the checkpoint, fails
// the run before anything is written. Without checkpoints, rows are written as they come.
//
// An outage of any length only holds the pipeline back, though a job that has never reached
// its destination gives up after 30 seconds. When the job is done, every row has been written. A
// suspend gives the destination a second, and leaves the rest to the next run.
func Transactions[T any](s stage.Stream[T], destination Destination[T]) {
	spec := stage.Spec{Name: cmp.Or(destination.Name, "Transactions"), Err: destination.Err, Claims: destination.Claims}
	if destination.Open == nil || destination.Write == nil {
		spec.Err = errors.Join(spec.Err, errors.New("its destination needs both Open and Write"))
	}
	if destination.MaxRows < 0 {
		spec.Err = errors.Join(spec.Err, errors.New("its destination's MaxRows cannot be negative"))
	}
	c := newCommitter(destination.Open, cmp.Or(destination.MaxRows, 1<<14), cmp.Or(destination.Forget, "remove the destination's record"))
	t := &transactions[T]{write: destination.Write, committer: c}
	if s.Checkpointed() {
		t.checkpointed, t.state.Ledger.Job = true, rand.Text()
	}
	spec.State = stage.Remember(&t.state)
	spec.Commit = stage.Commit{
		Prepare: func(context.Context) error { t.prepared = t.pending(); return nil },
		Done:    func(context.Context) error { c.release(t.prepared); t.prepared = stretch{}; return nil },
	}
	spec.Close = func(err error) {
		c.stop(err == nil)
		if destination.Close != nil {
			destination.Close()
		}
	}
	stage.Sink(s, spec, t.run)
}

// transactions is the part of the sink that takes the rows in. Its committer writes them.
type transactions[T any] struct {
	write        func(context.Context, []event.Event[T], string, string) error
	committer    *committer
	checkpointed bool
	kind         event.Kind
	prepared     stretch // what the checkpoint under way holds
	size         rowSize

	state struct {
		Ledger ledger           `checkpoint:"Ledger"`
		Rows   []event.Event[T] `checkpoint:"Rows"` // those not known to be written
	}
}

// failurePoll is the longest that a destination's failure goes unseen while no event comes.
const failurePoll = 250 * time.Millisecond

func (t *transactions[T]) run(ctx context.Context, in *stage.Reader[T]) error {
	c := t.committer
	t.kind = in.Info().Kind
	t.state.Ledger.begin(c.writer, t.end())
	var checkpoint func(context.Context) error
	if t.checkpointed {
		checkpoint = in.Checkpoint
	}
	c.checkOwner, c.countFailure = in.CheckOwner, in.CountFailure
	c.start(ctx, t.state.Ledger, t.pending(), checkpoint)

	await := func(written int64) error {
		for {
			if reached, err := c.reached(written); reached || err != nil {
				return err
			}
			if err := stage.Send(in, c.news, struct{}{}); err != nil { // a cut can pass here
				return err
			}
		}
	}
	for {
		limit := 2 * int64(c.maxRows)
		if t.checkpointed {
			limit = t.size.limit()
			c.hasten(t.end(), limit/2)
		}
		if err := await(t.end() - limit + 1); err != nil {
			return err
		}
		patience := forever
		if t.trim(); len(t.state.Rows) > 0 {
			patience = failurePoll
		}
		b, err := in.NextWithin(patience)
		if errors.Is(err, io.EOF) {
			// The last checkpoint cannot be cancelled, so it must not wait for the destination.
			c.hasten(t.end(), 1)
			return await(t.end())
		}
		if err != nil {
			return err
		}
		t.add(b)
	}
}

func (t *transactions[T]) add(b event.Batch[T]) {
	if b.Len() == 0 {
		return
	}
	rows := t.state.Rows
	if cap(rows)-len(rows) < b.Len() { // append would grow it by a quarter, and copy it four times as often
		rows = slices.Grow(rows, len(rows)+b.Len())
	}
	for i, v := range b.Values {
		rows = append(rows, event.Event[T]{Index: b.Index[i], Value: v})
	}
	t.state.Rows = rows
	if !t.checkpointed {
		t.committer.release(t.pending())
		return
	}
	for i := t.size.firstSample(b.Len()); i < b.Len(); i += sampleEvery {
		t.size.sample(&b.Values[i])
	}
}

// end returns the number of rows that the job has taken.
func (t *transactions[T]) end() int64 { return t.state.Ledger.Written + int64(len(t.state.Rows)) }

// trim drops the rows that have been written.
func (t *transactions[T]) trim() {
	s := &t.state
	if n := t.committer.written.Load() - s.Ledger.Written; n > 0 {
		s.Ledger.advance(n)
		if s.Rows = s.Rows[n:]; len(s.Rows) == 0 {
			s.Rows = nil
		}
	}
}

// pending returns the rows that are not known to be written. Rows are only ever added at the end
// and dropped from the front, so the committer can read them while the sink goes on.
func (t *transactions[T]) pending() stretch {
	t.trim()
	first, rows := t.state.Ledger.Written, t.state.Rows
	return stretch{end: t.end(), write: func(ctx context.Context, from, to record) error {
		if from.Rows == to.Rows {
			return t.write(ctx, nil, from.text, to.text)
		}
		part := rows[from.Rows-first : to.Rows-first]
		if err := t.write(ctx, slices.Clone(part), from.text, to.text); err != nil {
			return fmt.Errorf("writing the rows from index %s: %w", t.kind.Format(part[0].Index), err)
		}
		return nil
	}}
}

// The rows that wait are bounded by their number and by their size in a checkpoint.
const (
	maxWaitingRows  = 1 << 18
	maxWaitingBytes = 64 << 20
	sampleEvery     = 61
)

// rowSize estimates the size of recent rows from a sample.
type rowSize struct {
	seen   int64
	mean   int64
	buffer []byte
}

// firstSample counts n more rows, and returns the first of them to sample.
func (r *rowSize) firstSample(n int) int {
	first := (sampleEvery - r.seen%sampleEvery) % sampleEvery
	r.seen += int64(n)
	return int(first)
}

func (r *rowSize) sample(value any) {
	r.buffer, _ = codec.Append(r.buffer[:0], value) // the next checkpoint reports an error
	if size := int64(len(r.buffer)); r.mean == 0 {
		r.mean = size
	} else {
		r.mean += (size - r.mean) / 8
	}
}

// limit returns the number of rows that may wait.
func (r *rowSize) limit() int64 { return min(max(maxWaitingBytes/max(r.mean, 1), 2), maxWaitingRows) }
