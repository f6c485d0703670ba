package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
)

const (
	// firstContact is how long a new job tries to reach its brokers.
	firstContact = 30 * time.Second
	// topicGrace is how long a topic may be unknown, as a new one is to some brokers.
	topicGrace = 3 * time.Second
)

// begin opens the partitions, at the checkpoint's positions or at the job's start.
func (r *reader) begin(ctx context.Context) error {
	r.restored = r.out.Restored()
	r.origin = r.restored[originName].Origin
	resumed, attempts := r.origin != nil, ctx
	if !resumed {
		var cancel context.CancelFunc
		attempts, cancel = context.WithTimeout(ctx, firstContact)
		defer cancel()
	}
	var cause error
	for failures := 0; ; failures++ {
		layouts, err := r.survey(attempts)
		if err == nil {
			return r.openFirst(layouts, resumed)
		}
		if !passes(err) {
			return err
		}
		if attempts.Err() == nil {
			cause = err
			r.setback("braid cannot begin to read yet", err)
		}
		if sleep(attempts, backoff(failures)) != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("the brokers could not be reached in %v: %w", firstContact, cmp.Or(cause, err)))
		}
	}
}

// survey returns the layouts of all topics, and finds the origin if there is none.
func (r *reader) survey(ctx context.Context) ([]layout, error) {
	// The client's retries would hide why it failed.
	quick, cancel := context.WithTimeout(ctx, firstContact/2)
	defer cancel()
	if err := r.client.Ping(quick); err != nil {
		return nil, err
	}
	layouts, err := r.describe(ctx)
	if err != nil {
		return nil, err
	}
	for _, l := range layouts {
		if err := cmp.Or(r.checkTopic(l), l.err); err != nil {
			return nil, err
		}
	}
	if r.origin != nil {
		return layouts, nil
	}
	found := &origin{Topics: map[string]extent{}}
	for _, l := range layouts {
		if found.Topics[l.topic], err = r.measure(ctx, l); err != nil {
			return nil, err
		}
	}
	r.origin = found
	return layouts, nil
}

// describe returns the layouts of the partitions that the source reads.
func (r *reader) describe(ctx context.Context) ([]layout, error) {
	layouts, err := describe(ctx, r.client, r.topics...)
	for i := 0; r.shared() && i < len(layouts); i++ {
		l := &layouts[i]
		if l.err = cmp.Or(l.err, checkCount(*l, r.of)); l.err != nil {
			l.leaders = nil
		} else {
			l.first, l.leaders = int32(r.number), l.leaders[r.number:][:1]
		}
	}
	return layouts, err
}

// measure finds the part of a topic that a new job is to read.
func (r *reader) measure(ctx context.Context, l layout) (e extent, err error) {
	// The end comes first, so that a record that arrives between the two is not passed over.
	e.ID, e.First = l.id, l.first
	if e.Until, err = listOffsets(ctx, r.client, l, newest, committed); err != nil || r.from.end {
		e.From = e.Until
		return e, err
	}
	millis := int64(oldest)
	if t := r.from.time; t.After(time.Unix(0, 0)) {
		millis = t.Add(time.Millisecond - 1).UnixMilli()
	}
	e.From, err = listOffsets(ctx, r.client, l, millis, committed)
	for i, offset := range e.From {
		if offset < 0 {
			e.From[i] = e.Until[i]
		}
	}
	return e, err
}

// checkTopic reports a topic that cannot be read, or is not the one that the job began with.
func (r *reader) checkTopic(l layout) error {
	if errors.Is(l.err, kerr.UnknownTopicOrPartition) {
		if r.missingSince[l.topic].IsZero() {
			r.missingSince[l.topic] = time.Now()
		}
		if time.Since(r.missingSince[l.topic]) < topicGrace {
			return nil
		}
		return lastingf("topic %s does not exist, or has been deleted", l.topic)
	}
	delete(r.missingSince, l.topic)
	if l.err != nil && !passes(l.err) {
		return l.err
	}
	if l.err != nil || r.origin == nil {
		return nil
	}
	if id, none := r.origin.Topics[l.topic].ID, [16]byte{}; id != l.id && id != none && l.id != none {
		return lastingf("topic %s has been made again, or is another cluster's, so the job's offsets mean nothing in it%s", l.topic, r.remedy())
	}
	return nil
}

func (r *reader) remedy() string {
	if r.out.Checkpointed() {
		return ". To start afresh, remove its checkpoints"
	}
	return ""
}

// openFirst starts the stream, which must know of all partitions by then.
func (r *reader) openFirst(layouts []layout, resumed bool) error {
	added := r.add(layouts)
	inboxes := r.out.open(append(names(added), originName)...)
	if !resumed {
		inboxes[len(added)].moveTo(position{Origin: r.origin})
	}
	inboxes[len(added)].End()
	for i, p := range added {
		p.fresh = !resumed && r.from == Start{}
		r.attach(p, inboxes[i])
	}
	return r.follow(layouts)
}

// saveOrigin asks for checkpoints until one has the origin. A job that began at the end and
// was killed before its first would otherwise pass over what had come meanwhile.
func (r *reader) saveOrigin(ctx context.Context) {
	for tries := 0; !r.saved.Load() && r.pipeline.Checkpoint(ctx) == nil; tries++ {
		if sleep(ctx, backoff(tries)) != nil {
			return
		}
	}
}
