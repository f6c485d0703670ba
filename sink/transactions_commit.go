package sink

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/braid/braid/stage"
)

const (
	firstPause, longestPause = 10 * time.Millisecond, 2 * time.Second // between attempts

	firstContact = 30 * time.Second // how long a new job tries to reach its destination
	suspendGrace = time.Second      // how long a suspend waits for rows to be written
)

// stretch is a job's rows up to some number, from the first that may be unwritten.
type stretch struct {
	end int64
	// write has the destination write the rows between two records.
	write func(ctx context.Context, from, to record) error
}

// committer writes the rows of [Transactions] on a goroutine of its own, so that neither the
// sink nor a checkpoint ever waits for the destination.
type committer struct {
	open         func(context.Context) (string, error)
	checkOwner   func(context.Context) error
	countFailure func()
	maxRows      int
	forget       string
	writer       string // names this run

	written atomic.Int64 // the job's rows that are known to be in the destination
	wanted  atomic.Int64 // a checkpoint is asked for until one holds this many

	// news is kept full by the sink, which waits by sending, and is emptied when the committer
	// has got further or has failed.
	news  chan struct{}
	more  chan struct{} // rows were released
	hurry chan struct{} // wanted has grown

	cancel  context.CancelFunc // nil until it starts
	running sync.WaitGroup

	mu       sync.Mutex // guards the fields below
	released stretch    // the rows that may be written
	claimed  bool       // the destination has had a record of this run's
	troubled bool       // the last attempt failed
	failure  error
}

func newCommitter(open func(context.Context) (string, error), maxRows int, forget string) *committer {
	return &committer{open: open, maxRows: maxRows, forget: forget, writer: rand.Text(),
		news: make(chan struct{}, 1), more: make(chan struct{}, 1), hurry: make(chan struct{}, 1)}
}

// start begins with the rows that were restored. Checkpoint is nil if the pipeline takes none.
func (c *committer) start(ctx context.Context, l ledger, restored stretch, checkpoint func(context.Context) error) {
	ctx, c.cancel = context.WithCancel(context.WithoutCancel(ctx)) // it outlasts a suspend
	c.release(restored)
	c.running.Go(func() {
		err := errors.New("a function of the destination called runtime.Goexit")
		defer func() {
			if v := recover(); v != nil {
				err = fmt.Errorf("panic: %v\n\n%s", v, debug.Stack())
			}
			c.update(func() { c.failure = err })
		}()
		if err = c.serve(ctx, &l, restored.end); errors.Is(err, stage.ErrStopped) {
			err = errors.New("the sink cannot finish early, since rows would be lost: " + err.Error())
		}
	})
	if checkpoint != nil {
		c.running.Go(func() { c.askForCheckpoints(ctx, checkpoint) })
	}
}

// stop ends the goroutines. If it is gentle, a destination that works has a moment to catch up.
func (c *committer) stop(gentle bool) {
	if c.cancel == nil {
		return
	}
	overdue := time.NewTimer(suspendGrace)
	defer overdue.Stop()
	for gentle && c.isCatchingUp() {
		select {
		case c.news <- struct{}{}:
		case <-overdue.C:
			gentle = false
		}
	}
	c.cancel()
	c.running.Wait()
}

func (c *committer) isCatchingUp() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.failure == nil && !c.troubled && c.written.Load() < c.released.end
}

// release lets rows be written.
func (c *committer) release(s stretch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.write != nil {
		c.released = s
		signal(c.more)
	}
}

func (c *committer) writable() stretch {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.released
}

// reached reports whether the destination is this run's, and has a number of rows.
func (c *committer) reached(rows int64) (bool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.claimed && c.written.Load() >= rows, c.failure
}

// update makes a change that the sink may be waiting for.
func (c *committer) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	select {
	case <-c.news:
	default:
	}
}

func signal(ch chan<- struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}

// session is how far the committer's goroutine has come with the destination.
type session struct {
	ledger   *ledger
	restored int64  // the rows that the job had taken when the run began
	known    record // the last that the destination is known to have had from this run
	tried    record // the last that it was asked to write
}

// serve writes until the context ends or the destination fails for good.
func (c *committer) serve(ctx context.Context, l *ledger, restored int64) error {
	s := &session{ledger: l, restored: restored}
	began, pause := time.Now(), firstPause
	for {
		before := s.known
		err := c.attempt(ctx, s)
		if _, passes := errors.AsType[*passing](err); !passes || ctx.Err() != nil {
			return err
		}
		if restored == 0 && s.known.text == "" && time.Since(began) >= firstContact {
			return fmt.Errorf("the destination could not be reached in %v: %w", firstContact, err)
		}
		if s.known != before {
			pause = firstPause
		}
		c.countFailure()
		c.update(func() { c.troubled = true })
		select {
		case <-time.After(pause/2 + mathrand.N(pause/2)):
			pause = min(2*pause, longestPause)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// attempt finds out where the destination stands, and writes from there until something fails.
func (c *committer) attempt(ctx context.Context, s *session) error {
	if err := c.locate(ctx, s); err != nil {
		return err
	}
	for ctx.Err() == nil {
		rows := c.writable()
		if rows.end == s.known.Rows {
			select {
			case <-c.more:
			case <-ctx.Done():
			}
			continue
		}
		// An earlier attempt may yet commit. If this one has the same end, it is all one which does.
		if s.tried == s.known {
			s.tried = s.ledger.record(c.writer, min(rows.end, s.known.Rows+int64(c.maxRows)))
		}
		if err := rows.write(ctx, s.known, s.tried); err != nil {
			return err
		}
		c.confirm(s)
	}
	return ctx.Err()
}

// locate reads the destination's record. At the start of a run it puts one of its own in its place,
// which an earlier writer then finds.
func (c *committer) locate(ctx context.Context, s *session) error {
	// A run that was frozen must not take the destination back. Open may fence the newer one, so the first check
	// comes before it. One that takes over after the second makes this run's next write fail.
	if err := c.checkOwner(ctx); err != nil {
		return err
	}
	text, err := c.open(ctx)
	if err != nil {
		return err
	}
	if err := c.checkOwner(ctx); err != nil {
		return err
	}
	found, err := parseRecord(text)
	switch {
	case err != nil:
		return fmt.Errorf("%w. To start afresh, %s", err, c.forget)
	case text != "" && text == s.tried.text:
		c.confirm(s)
		return nil
	case s.known.text == "":
		rows, err := s.ledger.place(found, s.restored, c.forget)
		if err != nil {
			return err
		}
		s.tried = s.ledger.record(c.writer, rows)
		found.Rows = rows // there are none between the two
		if err := c.writable().write(ctx, found, s.tried); err != nil {
			return err
		}
		c.confirm(s)
		return nil
	case text == s.known.text:
		return nil
	case text == "" || found.Writer == c.writer || found.Job == s.known.Job && found.Job != "" && found.Rows < s.known.Rows:
		return fmt.Errorf("the destination has gone back to a record of %d rows, after %d were written: it has lost the others or the record", found.Rows, s.known.Rows)
	}
	return stage.ErrReplaced
}

// confirm notes that the destination has the record that was tried.
func (c *committer) confirm(s *session) {
	s.known = s.tried
	c.update(func() {
		c.claimed, c.troubled = true, false
		c.written.Store(s.known.Rows)
	})
}

// hasten asks for a checkpoint of the rows that have been taken, if at least a number of them
// are in none. It does not wait.
func (c *committer) hasten(taken, atLeast int64) {
	if taken-max(c.writable().end, c.wanted.Load()) >= atLeast {
		c.wanted.Store(taken)
		signal(c.hurry)
	}
}

// askForCheckpoints does that for the sink, which must be free for the cut to pass it.
func (c *committer) askForCheckpoints(ctx context.Context, checkpoint func(context.Context) error) {
	for patience := time.Second; ctx.Err() == nil; {
		if c.writable().end >= c.wanted.Load() {
			select {
			case <-c.hurry:
			case <-ctx.Done():
			}
			continue
		}
		// A cut that holds the stages may have to be given up, for one of them to go on.
		wait, cancel := context.WithTimeout(ctx, patience)
		err := checkpoint(wait)
		overdue := wait.Err() != nil
		cancel()
		if err != nil && !overdue {
			return // the run is ending, and reports why
		}
		if overdue {
			patience = min(2*patience, time.Hour)
		}
	}
}
