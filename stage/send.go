package stage

// Checkpointed reports whether the stream's pipeline takes checkpoints, for a sink
// that must know at wiring.
func (s Stream[T]) Checkpointed() bool {
	return s.out != nil && s.out.node.p != nil && s.out.node.p.checkpointed()
}

// Send sends v on a channel for the sink that reads in. It returns [ErrStopped] if
// the sink is stopped first. A checkpoint may be taken while it waits, so that a
// receiver who is busy elsewhere holds none up: the sink's state must have v and
// the rest of its batch as still to be sent.
func Send[T, M any](in *Reader[T], ch chan<- M, v M) error {
	n := in.in.c.to
	for {
		n.pause()
		if err := n.check(); err != nil {
			return err
		}
		select {
		case ch <- v:
			return nil
		case <-n.wake:
		case <-n.ctx.Done():
		}
	}
}
