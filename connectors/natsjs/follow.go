package natsjs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/braid/braid/event"
)

var errExpired = errors.New("messages have expired or been deleted")

// follow calls visit with each message after previous, and waits for new ones,
// until visit returns false or an error. It fails if events at or after the index
// from are missing.
func (p *partition) follow(ctx context.Context, l *lane, previous message, from event.Index, visit func(*message) (bool, error)) error {
	member, err := l.join(p, previous.seq)
	if err != nil {
		return err
	}
	defer member.leave(ctx)
	for {
		m, err := member.after(ctx, &previous)
		if err != nil {
			return err
		}
		if err := p.checkStep(ctx, &previous, &m, from); err != nil {
			return err
		}
		more, err := visit(&m)
		if !more || err != nil {
			return err
		}
		previous = m
		previous.body = nil
	}
}

// after waits for the message that follows previous. During a silence it checks,
// less and less often, that there is still something to wait for.
func (m *member) after(ctx context.Context, previous *message) (message, error) {
	for wait := 250 * time.Millisecond; ; wait = min(2*wait, time.Minute) {
		raw, err := m.next(ctx, time.Now().Add(wait))
		switch {
		case err != nil:
			return noMessage, err
		case raw == nil:
			if err := m.checkSilence(ctx, previous); err != nil {
				return noMessage, err
			}
		case !isMarker(raw):
			return parseMessage(raw)
		}
	}
}

// checkStep fails unless m goes on where previous stopped.
func (p *partition) checkStep(ctx context.Context, previous, m *message, from event.Index) error {
	if previous.exists() && m.writer != previous.writer {
		if _, err := p.current(ctx); err != nil {
			return err
		}
	}
	before := m.count - int64(m.events)
	switch {
	case before != previous.count && m.followsLoss():
		return fmt.Errorf("the writer of message %d found the partition empty: %w (ReadFrom starts later)", m.seq, errExpired)
	case before != previous.count:
		return fmt.Errorf("message %d follows %d events, where %d were expected: %w (ReadFrom starts later)", m.seq, before, previous.count, errExpired)
	case previous.followsLoss() && m.firstIndex() > from:
		return fmt.Errorf("nothing is known of the events before message %d: %w (ReadFrom starts later)", m.seq, errExpired)
	}
	return nil
}

// checkSilence fails if the partition has lost all its messages, and with them
// one that the reader needs: its first, or the end.
func (p *partition) checkSilence(ctx context.Context, previous *message) error {
	if !expires(p.config) {
		return nil
	}
	last, err := p.last(ctx)
	if err != nil || last.exists() {
		return err
	}
	notes, err := p.notes(ctx)
	if err != nil {
		return err
	}
	// A writer stores its first message before its note, so only a look after the
	// notes shows that the message has gone, and is not still to come.
	last, err = p.last(ctx)
	if err != nil || last.exists() {
		return err
	}
	begun, ended := notes.of(p)
	if ended || !previous.exists() && (begun || last.marker) {
		return fmt.Errorf("%s has been written, but all its %w", p.subject, errExpired)
	}
	return nil
}
