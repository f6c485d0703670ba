package stage

import (
	"context"
	"sync"
)

// producers counts the running functions of the sources that have no position. A suspend
// waits for them to return, since what they have taken in cannot be read again.
type producers struct {
	mu      sync.Mutex // also held while Pipeline.suspending is set
	running int
	idle    chan struct{} // closed when none is left, if a suspend waits for that
}

// beginProducing reports whether such a function may start.
func (p *Pipeline) beginProducing() bool {
	p.producers.mu.Lock()
	defer p.producers.mu.Unlock()
	if p.suspending.Load() {
		return false
	}
	p.producers.running++
	return true
}

func (p *producers) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running--
	if p.running == 0 && p.idle != nil {
		close(p.idle)
	}
}

// await waits, in a suspend, until none is running or ctx has ended.
func (p *producers) await(ctx context.Context) {
	p.mu.Lock()
	p.idle = make(chan struct{})
	running := p.running
	p.mu.Unlock()
	if running > 0 {
		select {
		case <-p.idle:
		case <-ctx.Done():
		}
	}
}

// stopProducers ends those functions, as a drain does, so that what they have received gets
// into the checkpoint.
func (p *Pipeline) stopProducers() {
	for _, n := range p.nodes {
		if n.source != nil && !n.source.placed {
			n.source.interrupt(ErrStopped)
			n.unblock()
		}
	}
	p.producers.await(p.ctx)
}
