package websocket

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

var errRestart = errors.New("the run was restarted from a checkpoint")

// reconnects reports whether there is anyone to tell of an outage.
func (f *Feed[T]) reconnects() bool { return f.OnOutage != nil || f.OutageEvents != nil }

// report tells of an outage: OnOutage at every step, and the stream at its two ends.
func (r *reader[T]) report(o Outage) error {
	if r.OnOutage != nil {
		if err := r.OnOutage(o); err != nil {
			return err
		}
	}
	if r.OutageEvents == nil || o.Attempts > 0 && !o.Restored {
		return nil
	}
	return r.emitter.Divide(r.OutageEvents(o)...)
}

// connectFirst makes the run's first connection, which after a restart ends an outage.
// It tries once, so that a deploy with a wrong address or token fails at once.
func (r *reader[T]) connectFirst(ctx context.Context) (*connection, error) {
	since, resumed := r.emitter.Resumed()
	if !resumed || ctx.Err() != nil {
		return r.connect(ctx)
	}
	if !r.reconnects() {
		r.emitter.CountDropped(1)
	}
	o := Outage{Since: since, Restart: true, Cause: errRestart}
	if err := r.report(o); err != nil {
		return nil, err
	}
	c, err := r.connect(ctx)
	if err != nil {
		return nil, err
	}
	o.Attempts++
	return r.announce(c, o)
}

// reconnect tries until it has a connection, OnOutage gives up or ctx ends.
func (r *reader[T]) reconnect(ctx context.Context, o Outage) (*connection, error) {
	for {
		r.emitter.CountFailure()
		if err := r.report(o); err != nil {
			return nil, err
		}
		if !sleep(ctx, max(r.nextWait(), o.RetryAfter)) {
			return nil, ctx.Err()
		}
		o.Attempts++
		c, err := r.connect(ctx)
		if err == nil {
			return r.announce(c, o)
		}
		lost, ok := errors.AsType[lostError](err)
		if !ok || ctx.Err() != nil {
			return nil, err
		}
		refused, _ := errors.AsType[refusal](err)
		o.Cause, o.HTTPStatus, o.RetryAfter = lost.error, refused.status, refused.retryAfter
	}
}

// announce reports that c ends the outage, and closes it unless the user goes
// on.
func (r *reader[T]) announce(c *connection, o Outage) (kept *connection, err error) {
	defer func() {
		if kept == nil {
			c.close()
		}
	}()
	o.Restored = true
	if err := r.report(o); err != nil {
		return nil, err
	}
	return c, nil
}

// nextWait is partly random, so that clients dropped together do not return
// together.
func (r *reader[T]) nextWait() time.Duration {
	wait := r.backoff
	r.backoff += min(r.backoff, r.MaxBackoff-r.backoff)
	return wait - rand.N(wait/2+1)
}
