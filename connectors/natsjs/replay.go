package natsjs

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// past is what a checkpoint holds of the messages that a publisher may be given again.
type past struct {
	// Since is the checkpoint's own mark or, with Open, an earlier one's. Release
	// 23f4fe7 saved none, and left repeats to the broker.
	Since mark `checkpoint:"Since"`
	// Open says that a killed run may have got further than any run after it.
	Open bool `checkpoint:"Open"`
	// Stored has the ids of messages that such a run stored, and that are still to come.
	Stored map[string]bool `checkpoint:"Stored"`
	// Misses counts the messages since the last of those.
	Misses int `checkpoint:"Misses"`
}

// maxMisses is when a publisher stops expecting the rest of them: a live feed never
// brings them again.
const maxMisses = 10_000

// replay keeps a resumed publisher from storing again what a killed one had stored
// after its last checkpoint.
type replay struct {
	sender *sender
	past   *past
	begun  bool   // it is known whether a killed run came before this one
	audit  *audit // set until this run has got further than that
}

// begin is told whether the run before this one may have gone past the checkpoint.
func (r *replay) begin(overran bool) {
	r.begun = true
	maps.Copy(r.sender.acked, r.past.Since.Seqs)
	if (overran || r.past.Open) && !r.past.Since.At.IsZero() {
		r.sender.earlier = new(r.past.Since)
		r.audit = r.sender.audit(r.past.Since)
		if r.past.Stored == nil {
			r.past.Stored = map[string]bool{}
		}
		r.audit.found = r.past.Stored
	}
}

// send publishes a message, unless a killed run has.
func (r *replay) send(ctx context.Context, m *nats.Msg) error {
	repeated, err := r.repeats(ctx, m)
	if err != nil {
		return fmt.Errorf("publishing to %s after a restart: %w", m.Subject, err)
	}
	if repeated {
		return nil
	}
	return r.sender.send(ctx, m)
}

func (r *replay) repeats(ctx context.Context, m *nats.Msg) (bool, error) {
	if r.audit != nil && r.sender.storedNew {
		r.end()
	}
	if r.audit == nil && len(r.past.Stored) == 0 {
		return false, nil
	}
	id := m.Header.Get(jetstream.MsgIDHeader)
	repeated := r.past.Stored[id]
	if r.audit != nil && !repeated {
		verdict, err := r.audit.judge(ctx, m)
		if err != nil {
			return false, err
		}
		repeated = verdict == held
		if verdict == absent {
			// A later message, on another stream, may have been stored although this was lost.
			if err := r.audit.searchOthers(ctx); err != nil {
				return false, err
			}
			r.end()
		}
	}
	r.past.Misses++
	if repeated {
		delete(r.past.Stored, id)
		r.past.Misses = 0
	}
	if r.past.Misses > maxMisses {
		clear(r.past.Stored)
	}
	return repeated, nil
}

// end notes that this run has got further than the killed one.
func (r *replay) end() { r.audit, r.sender.earlier = nil, nil }

// prepare brings the past up to date for a checkpoint, when no message is on its way.
func (r *replay) prepare(ctx context.Context, subject string) {
	if r.past.Since.At.IsZero() && !r.begun {
		r.begun = true
		r.noteEnd(ctx, subject)
	}
	if r.sender.storedNew {
		r.end()
	}
	r.past.Open = !r.begun || r.audit != nil
	if !r.past.Open {
		r.past.Since = r.sender.mark(time.Now(), r.sender.js.Conn().ConnectedServerId())
	}
}

// noteEnd finds where a subject's stream ends before the first message. Without that,
// an audit only has more to doubt, so a failure is none.
func (r *replay) noteEnd(ctx context.Context, subject string) {
	js := r.sender.js
	_ = attempt(ctx, js.Conn(), func(ctx context.Context) error {
		name, err := js.StreamNameBySubject(ctx, subject)
		if err != nil {
			return err
		}
		stream, err := js.Stream(ctx, name)
		if err == nil {
			r.sender.acked[name] = stream.CachedInfo().State.LastSeq
		}
		return err
	})
}
