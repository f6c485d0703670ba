package mqtt

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/braid/braid/stage"
)

const (
	// receiveMaximum is the window that a source asks for. Mosquitto grants it whatever its
	// max_inflight_messages, and drops messages only when its queue is full behind that.
	receiveMaximum = 1 << 14
	// mostOwed is where a checkpoint is due in any case. After a kill the unacknowledged
	// messages count against the broker's queue, which in Mosquitto holds 1000.
	mostOwed = 250

	smallWindow = 10                     // few brokers have a smaller one without saying so
	shortLull   = 100 * time.Millisecond // the silence that counts as a full window, if it could be one
	longLull    = time.Second            // and if it hardly can
	trust       = 5 * time.Second        // how long a window that was found so is believed
	never       = time.Hour
)

// pacer asks for a checkpoint whenever the broker may be waiting for acknowledgements.
//
// A broker does not say how many it will send without one. So the pacer notes the count at
// which the broker fell silent, and for a while does not wait when that is reached again.
type pacer struct {
	urgent  bool // a checkpoint is due whatever is owed
	longest time.Duration
	heardAt time.Time
	window  int // 0 unless it has been found
	foundAt time.Time

	asks   signal
	asking atomic.Bool
}

// start runs the goroutine that waits for the checkpoints, so that the source reads on
// meanwhile. It calls wake after each.
func (p *pacer) start(ctx context.Context, pipeline *stage.Pipeline, idleTimeout time.Duration, wake func()) (stop func()) {
	p.asks, p.longest = newSignal(), longLull
	if idleTimeout > 0 { // no silence is counted while anything is owed
		p.longest = min(longLull, idleTimeout/4)
	}
	ctx, cancel := context.WithCancel(ctx)
	var asker sync.WaitGroup
	asker.Go(func() {
		// A checkpoint that parks the stages may have to be given up before they can go on.
		for patience := time.Second; ; {
			select {
			case <-p.asks:
			case <-ctx.Done():
				return
			}
			ctx, cancel := context.WithTimeout(ctx, patience)
			err := pipeline.Checkpoint(ctx)
			cancel()
			if errors.Is(err, context.DeadlineExceeded) {
				patience = min(2*patience, never)
			} else if err != nil { // the run is ending
				return
			}
			p.asking.Store(false)
			wake()
		}
	})
	return func() {
		cancel()
		asker.Wait()
	}
}

func (p *pacer) ask() {
	if !p.asking.Swap(true) {
		p.urgent = false
		p.asks.raise()
	}
}

// heard notes that messages have come.
func (p *pacer) heard(a ackState) {
	p.heardAt = time.Now()
	if a.owed > p.window {
		p.window = 0
	}
	if a.owed >= mostOwed {
		p.ask()
	}
}

// consider asks for a checkpoint if one is due, and otherwise returns the silence after which
// one will be. The window that the broker announced is for the other direction, but is a hint.
func (p *pacer) consider(a ackState, announced int) time.Duration {
	lull := p.longest
	if a.owed >= min(announced, smallWindow) {
		lull = min(lull, shortLull)
	}
	wait := lull - min(time.Since(p.heardAt), time.Since(a.at))
	switch {
	case p.asking.Load() || a.owed == 0 && !p.urgent:
		return never
	case p.urgent, a.owed >= mostOwed, a.owed == p.window && time.Since(p.foundAt) < trust:
	case wait > 0:
		return wait
	default:
		p.window, p.foundAt = a.owed, time.Now()
	}
	p.ask()
	return never
}
