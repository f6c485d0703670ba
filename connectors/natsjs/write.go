package natsjs

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Write stores s in a topic, or in a share of it, after what it already holds.
// It takes over from any earlier writer of those partitions, which fails with
// [ErrReplaced]. When Run returns nil, the broker has acknowledged everything.
//
// Only the end of s ends the topic, for good. After a drain, an error or a
// cancellation it stays open, and its readers wait for the next writer. With
// [Live], a drain stores all that is in flight. Otherwise the sink stores no
// more, since a drain flushes partial results and the next run makes them whole.
//
// Under [stage.Checkpoints] the broker holds every event before a checkpoint is
// written, and a resumed run passes over those that were stored after it.
func Write[T any](s stage.Stream[T], t Topic[T], resume Resume) {
	checked, coder, err := t.check()
	w, spec := newWriter(checked, resume, t.Key != nil, err)
	k := &packer[T]{w: w, coder: coder, key: t.Key, keeps: s.Checkpointed()}
	w.saved, w.countKeys = &k.saved.Partitions, k.countKeys
	spec.State = stage.Remember(&k.saved)
	stage.Sink(s, spec, k.run)
}

// newWriter takes a topic whose check gave err.
func newWriter(t *topic, resume Resume, hasKey bool, err error) (*writer, stage.Spec) {
	if resume < Replay || resume > Upgrade {
		err = errors.Join(err, errors.New("resume must be Replay, WarmUp or Live, or else Upgrade"))
	}
	if !hasKey && len(t.own) > 1 {
		err = errors.Join(err, errors.New("writing to several partitions needs the topic's Key"))
	}
	w := &writer{topic: t, resume: resume}
	return w, stage.Spec{Name: "WriteJetStream(" + t.Subject + ")", Params: t.params(), Err: err, Commit: stage.Commit{Prepare: w.prepare}}
}

var errEnded = errors.New("the topic has ended, and takes no more events")

// writer is the part of a sink that does not depend on the type of its events.
type writer struct {
	*topic
	resume      Resume
	kind        event.Kind
	outboxes    []*outbox
	byPartition []*outbox // nil outside the share
	restUntil   time.Time // no flush before then
	restored    bool
	older       bool // the topic had been begun before it had a note

	// These two are the packer's.
	saved     *map[int]progress
	countKeys func(*message, map[string]int, func(event.Index) bool) error
}

// packer is the part that does. It takes the events, and puts them in the writer's outboxes.
type packer[T any] struct {
	w     *writer
	coder coder[T]
	key   func(T) string // may be nil
	keeps bool           // there are checkpoints to keep events in
	saved struct {
		Partitions map[int]progress `checkpoint:"Partitions"` // empty until a checkpoint after the claims
		// Drained is what came during a drain, and may hold partial results. A later run
		// is let go on only if it holds none, and then stores it first.
		Drained []event.Event[T] `checkpoint:"Drained"`
	}
}

// ended reports whether every partition of the share has ended.
func (w *writer) ended() bool {
	return !slices.ContainsFunc(w.outboxes, func(o *outbox) bool { return !o.ended })
}

// start takes over the partitions, and takes what an earlier run's drain has left.
func (k *packer[T]) start(ctx context.Context, info stage.Info) error {
	w := k.w
	if err := w.begin(ctx, info); err != nil || len(k.saved.Drained) == 0 {
		return err
	}
	var left event.Batch[T]
	for _, e := range k.saved.Drained {
		left.Index, left.Values, left.Watermark = append(left.Index, e.Index), append(left.Values, e.Value), e.Index
	}
	k.saved.Drained = nil
	if err := k.take(ctx, left, false); err != nil {
		return err
	}
	return w.finish(ctx)
}

func (k *packer[T]) run(ctx context.Context, in *stage.Reader[T]) error {
	ctx = countingFailures(ctx, in.CountFailure)
	w := k.w
	w.restored = in.Restored()
	// A stream that was drained before it began may not know its kind.
	if !in.Draining() {
		if err := k.start(ctx, in.Info()); err != nil {
			return err
		}
	}
	for unsettled := false; ; {
		var b event.Batch[T]
		var err error
		if unsettled {
			b, err = in.NextWithin(w.tick())
		} else {
			b, err = in.Next()
		}
		ended := errors.Is(err, io.EOF)
		switch {
		case err != nil && !ended:
			return err
		case in.Draining() && !ended && w.resume != Live && k.keeps:
			for i, at := range b.Index {
				k.saved.Drained = append(k.saved.Drained, event.Event[T]{Index: at, Value: b.Values[i]})
			}
			continue
		case in.Draining() && (ended || w.resume != Live):
			return w.finish(ctx)
		case w.outboxes == nil:
			if err := k.start(ctx, in.Info()); err != nil {
				return err
			}
		}
		if err := k.take(ctx, b, ended); err != nil {
			return err
		}
		if ended {
			if err := w.finish(ctx); err != nil {
				return err
			}
			return w.leaveNote(ctx, true)
		}
		if unsettled, err = w.flush(ctx, in.Idle()); err != nil {
			return err
		}
	}
}
