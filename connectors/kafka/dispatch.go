package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
)

// broker has one request under way at a time, since it answers those of a connection in order.
type broker struct {
	id       int32
	busy     bool
	answered time.Time
	failures int       // in a row
	retryAt  time.Time // after the last of those

	// Of the dispatch under way.
	ready     []*partition
	hasPaused bool
}

const (
	// longestPoll is how long a broker may keep a fetch for which it has nothing.
	longestPoll = 500 * time.Millisecond
	// shortPoll is the pause between fetches that must not be kept, because a partition that is
	// paused may have room at any moment.
	shortPoll = 50 * time.Millisecond
	// leastPatience is how long after its time a fetch counts as an outage, at the least.
	leastPatience = 250 * time.Millisecond
)

// dispatch sends a request to each broker that can have one, and returns when to do so again.
func (r *reader) dispatch(ctx context.Context) time.Duration {
	for _, b := range r.brokers {
		b.ready, b.hasPaused = b.ready[:0], false
	}
	for _, p := range r.partitions {
		if p.busy || p.finished() || p.leader.broker < 0 {
			continue
		}
		b := r.brokers[p.leader.broker]
		if b == nil {
			b = &broker{id: p.leader.broker}
			r.brokers[b.id] = b
		}
		if !p.paused && p.inbox.Ahead() {
			r.pause(ctx, p)
		}
		if b.hasPaused = b.hasPaused || p.paused; !p.paused {
			b.ready = append(b.ready, p)
		}
	}
	again := time.Hour
	for _, b := range r.brokers {
		if b.busy || len(b.ready) == 0 {
			continue
		}
		due, poll := b.retryAt, min(longestPoll, max(cmp.Or(r.idleTimeout, time.Hour)/4, 10*time.Millisecond))
		behind := slices.ContainsFunc(b.ready, func(p *partition) bool { return !p.atEnd })
		if behind || b.hasPaused {
			poll = 0
		}
		if !behind && b.hasPaused && b.failures == 0 {
			due = b.answered.Add(shortPoll)
		}
		if wait := time.Until(due); wait > 0 {
			again = min(again, wait)
		} else if !r.check(ctx, b) {
			r.fetch(ctx, b, poll)
		}
	}
	return again
}

func (r *reader) pause(ctx context.Context, p *partition) {
	p.paused = true
	p.lose()
	r.waiters.Go(func() {
		if p.inbox.Wait(ctx) == nil {
			r.post(ctx, func() error { p.paused = false; return nil })
		}
	})
}

// asked is a partition as it stood when a request was made.
type asked struct {
	from   *partition
	leader leader
	next   position
}

// send makes a request for some partitions on another goroutine. What that returns is called on
// the reader's. A broker that takes much longer than poll is taken to be away.
func (r *reader) send(ctx context.Context, b *broker, parts []asked, poll time.Duration, request func() (func() error, error)) {
	setBusy := func(is bool) {
		b.busy = is
		for _, a := range parts {
			a.from.busy = is
		}
	}
	setBusy(true)
	over := false
	r.waiters.Add(1)
	overdue := time.AfterFunc(poll+max(poll, leastPatience), func() {
		defer r.waiters.Done()
		r.post(ctx, func() error {
			for i := 0; i < len(parts) && !over; i++ {
				parts[i].from.lose()
			}
			return nil
		})
	})
	r.waiters.Go(func() {
		apply, err := request()
		if overdue.Stop() {
			r.waiters.Done()
		}
		r.post(ctx, func() error {
			setBusy(false)
			over, b.answered = true, time.Now()
			if err == nil {
				return apply()
			}
			for _, a := range parts {
				a.from.checked = false
				a.from.lose()
			}
			return r.retry(b, fmt.Errorf("broker %d: %w", b.id, err))
		})
	})
}

// retry puts off a broker's next request, unless the error of its last is for good.
func (r *reader) retry(b *broker, err error) error {
	if !passes(err) {
		return err
	}
	r.setback("braid will fetch again", err)
	b.retryAt = time.Now().Add(backoff(b.failures))
	b.failures++
	r.refresh()
	return nil
}

// setback logs and counts a failure that does not end the run.
func (r *reader) setback(message string, err error) {
	warn(r.client, message, err)
	r.out.CountFailure()
}

func (r *reader) refresh() {
	select {
	case r.stale <- struct{}{}:
	default:
	}
}

// setAside deals with a broker's refusal of one partition. If that may pass, the partition waits
// for the next layout, and the others go on.
func (r *reader) setAside(p *partition, refusal error) error {
	err := fmt.Errorf("%v: %w", p, refusal)
	if !passes(err) {
		return err
	}
	r.setback("braid will look for the leader", err)
	p.leader.broker, p.checked = noLeader.broker, false
	if errors.Is(refusal, kerr.UnknownLeaderEpoch) {
		p.leader = noLeader // so that an older epoch is believed
	}
	p.lose()
	r.refresh()
	return nil
}
