package stage

// Send sends v on a channel for the sink that reads in. It returns [ErrStopped] if
// the sink is stopped first. A checkpoint may be taken while it waits, so that a
// receiver who is busy elsewhere holds none up: the sink's state must have v and
// the rest of its batch as still to be sent.
func Send[T, M any](in *Reader[T], ch chan<- M, v M) error {
	n := in.c.to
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
