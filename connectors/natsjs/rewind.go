package natsjs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A durable cannot always go back to a subscription's cursor. The broker refuses that
// for the policies DeliverNew, DeliverLast and DeliverLastPerSubject, and any reset
// makes the last of them skip to each subject's latest message. The subscription then
// reads what lies between through a consumer of its own.

// detour is a stretch that is read through such a consumer. The zero value is none.
type detour struct {
	until    uint64 // its last sequence
	snapshot bool   // it has only the last message of each subject
	overshot bool   // a message from beyond a snapshot has come
}

// rewound is a durable that has been reset, and from which nothing has been pulled.
type rewound struct {
	info  *jetstream.ConsumerInfo
	after uint64 // it delivers every message after this one
	// reconnects is the connection's count before the reset, which a restart of the
	// server may undo.
	reconnects uint64
}

// attach returns the consumer from which a subscription with a durable goes on.
func (r *subscriber[T]) attach(ctx context.Context) (*jetstream.ConsumerInfo, error) {
	var err error
	r.detour, err = r.plan(ctx)
	r.feed.seq = r.at.reached()
	switch {
	case err != nil:
		return nil, fmt.Errorf("consumer %s: %w", r.Durable, err)
	case r.detour.snapshot:
		return r.feed.create(ctx, jetstream.ConsumerConfig{DeliverPolicy: jetstream.DeliverLastPerSubjectPolicy})
	case r.detour.until > 0:
		return r.feed.create(ctx, startingAt(r.at.Seq+1))
	}
	if err := r.saveDetour(ctx); err != nil {
		return nil, err
	}
	info := r.rewound.info
	r.rewound = nil
	return info, nil
}

// plan returns the next detour, or else leaves the durable rewound.
func (r *subscriber[T]) plan(ctx context.Context) (detour, error) {
	reconnects := r.JetStream.Conn().Stats().Reconnects
	if r.rewound == nil || r.rewound.reconnects != reconnects {
		r.rewound = nil
		first, err := r.rewind(ctx)
		if first.until > 0 || err != nil {
			return first, err
		}
		r.rewound.reconnects = reconnects
	}
	return r.detourTo(ctx, r.rewound.after)
}

// detourTo returns none if the subscription has every message up to a sequence.
func (r *subscriber[T]) detourTo(ctx context.Context, seq uint64) (detour, error) {
	if r.at.Seq < r.at.Snapshot {
		return detour{until: r.at.Snapshot, snapshot: true}, nil
	}
	if r.at.Seq >= seq {
		return detour{}, nil
	}
	next, err := r.feed.firstOn(ctx, r.durable.subject, r.at.Seq+1)
	if err != nil || next == nil || next.Sequence > seq {
		return detour{}, err
	}
	return detour{until: seq}, nil
}

// rewind resets the durable, unless a detour must come first.
func (r *subscriber[T]) rewind(ctx context.Context) (first detour, err error) {
	known := r.at.Seq > 0 || !r.at.Consumer.IsZero()
	info, err := r.durable.find(ctx, known)
	if err != nil {
		return detour{}, err
	}
	saved := r.acks.restart(info.Config.MaxAckPending)
	if !known {
		return detour{}, r.adopt(ctx, info)
	}
	if isReplacement(info, r.at.Consumer) {
		if err := r.checkLapse(ctx); err != nil {
			return detour{}, err
		}
	}
	r.at.Consumer = info.Created

	// The durable's floor also moves when MaxDeliver or another reader passes a
	// message. Where only an acknowledgement removes one, a lost one is made again.
	after := saved
	if r.feed.config.Retention != jetstream.LimitsPolicy {
		after = min(saved, info.AckFloor.Stream)
	}
	reset, err := r.durable.reset(ctx, after+1)
	if err != nil {
		return detour{}, err
	}
	if reset != nil {
		r.rewound = &rewound{info: reset.ConsumerInfo, after: after}
		return detour{}, nil
	}

	// After a reset to the floor, an interest stream drops what MaxDeliver has passed.
	if info.Config.MaxDeliver > 0 && r.feed.config.Retention == jetstream.InterestPolicy {
		first, err := r.detourTo(ctx, info.Delivered.Stream)
		if first.until > 0 || err != nil {
			return first, err
		}
		if err := r.saveDetour(ctx); err != nil {
			return detour{}, err
		}
	}
	_, err = r.resetToFloor(ctx)
	return detour{}, err
}

func (r *subscriber[T]) resetToFloor(ctx context.Context) (floor uint64, err error) {
	reset, err := r.durable.reset(ctx, 0)
	if err != nil {
		return 0, err
	}
	floor = reset.ResetSeq - 1
	r.rewound = &rewound{info: reset.ConsumerInfo, after: floor}
	if reset.Config.DeliverPolicy == jetstream.DeliverLastPerSubjectPolicy {
		info, err := r.feed.current(ctx)
		if err != nil {
			return 0, err
		}
		r.rewound.after = info.State.LastSeq
	}
	return floor, nil
}

// adopt begins a subscription where its durable stands. A checkpoint records that
// before anything is delivered, since the durable may move on by itself afterwards.
func (r *subscriber[T]) adopt(ctx context.Context, info *jetstream.ConsumerInfo) error {
	floor, err := r.resetToFloor(ctx)
	if err != nil {
		return err
	}
	if info.Config.DeliverPolicy == jetstream.DeliverLastPerSubjectPolicy {
		r.at.Snapshot, err = r.feed.lastBefore(ctx, info.Created, r.durable.subject)
		if err != nil {
			return err
		}
	}
	// Until the durable was there, an interest stream kept nothing for it.
	stream, err := r.feed.current(ctx)
	if err != nil {
		return err
	}
	r.at.Seq, r.at.Consumer, r.at.Began = floor, info.Created, stream.State.LastSeq
	if err := r.acks.acknowledge(r.at); err != nil {
		return err
	}
	r.setPlace()

	// Another stage may be unable to pause until this one has emitted.
	soon, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	err = r.checkpoint(soon)
	if errors.Is(err, context.DeadlineExceeded) {
		return ctx.Err()
	}
	return err
}

// saveDetour takes a checkpoint of what was read aside from the durable, if the stream
// keeps that only until the durable moves on.
func (r *subscriber[T]) saveDetour(ctx context.Context) error {
	if r.feed.config.Retention == jetstream.LimitsPolicy || r.acks.holds(r.detoured) {
		return nil
	}
	return r.checkpoint(ctx)
}

// endDetour gives up the detour's consumer once its stretch has been read.
func (r *subscriber[T]) endDetour(ctx context.Context) {
	if r.detour.until == 0 {
		return
	}
	if r.detour.overshot {
		r.at.Seq = max(r.at.Seq, r.detour.until)
		r.setPlace()
	}
	r.detoured = r.at.Seq
	if r.at.Seq >= r.detour.until {
		r.feed.stop(ctx)
	}
}
