package stage

import (
	"context"
	"fmt"
	"time"
)

// supervise passes cancellation, drains and heartbeats on to the stages, until
// all have ended.
func (p *Pipeline) supervise() {
	var beat, rested <-chan time.Time
	var beats *time.Timer
	if p.clock.beats() {
		beats = time.NewTimer(p.clock.untilBeat())
		defer beats.Stop()
		beat = beats.C
	}
	var overdue <-chan time.Time
	halt, drain, asked, stale := p.ctx.Done(), p.drain, p.asker.Done(), p.clock.stale
	for {
		select {
		case <-p.alive.zero:
			return
		case <-beat:
			p.clock.beat()
			beats.Reset(p.clock.untilBeat())
		case <-p.clock.pulls:
			p.clock.keepUp(false)
		case <-stale:
			p.clock.sweep()
			stale, rested = nil, time.After(p.clock.rest())
		case <-rested:
			stale, rested = p.clock.stale, nil
		case <-asked:
			asked, overdue = nil, time.After(max(p.settings.drainGrace, p.settings.suspendGrace))
			p.heed()
		case <-overdue:
			p.cancel(p.settings.errOverdue())
		case <-drain:
			drain = nil
			for _, n := range p.nodes {
				if n.source != nil {
					n.source.interrupt(ErrStopped)
				}
			}
		case <-halt:
			halt = nil
			for _, n := range p.nodes {
				n.stop()
			}
		}
	}
}

func (s *settings) errOverdue() error {
	if s.suspendGrace > 0 {
		return fmt.Errorf("the suspend took longer than %v: %w", s.suspendGrace, context.DeadlineExceeded)
	}
	return fmt.Errorf("the drain took longer than %v: %w", s.drainGrace, context.DeadlineExceeded)
}
