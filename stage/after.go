package stage

// runEnd is how the run ended or, until then, who is to be told.
type runEnd struct {
	over, failed bool
	listeners    []func(failed bool)
}

// AfterRun calls f just before Run returns, or at once if it has. Failed says that Run returns an
// error, although its context has not ended and it was not asked to suspend. AfterRun is safe at
// any time from any goroutine.
func (p *Pipeline) AfterRun(f func(failed bool)) {
	p.mu.Lock()
	end := p.runEnd
	if !end.over {
		p.runEnd.listeners = append(end.listeners, f)
	}
	p.mu.Unlock()
	if end.over {
		f(end.failed)
	}
}

func (p *Pipeline) endRun(failed bool) {
	p.mu.Lock()
	listeners := p.runEnd.listeners
	p.runEnd = runEnd{over: true, failed: failed}
	p.mu.Unlock()
	for _, f := range listeners {
		f(failed)
	}
}
