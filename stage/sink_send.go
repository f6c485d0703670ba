package stage

import "time"

// sendPatience is how long a cut waits for a receiver to take one value.
const sendPatience = 50 * time.Millisecond

// Send sends v on a channel for the sink that reads in. It returns [ErrStopped] if
// the sink is stopped first. A checkpoint may be taken while it waits, so that a
// receiver who is busy elsewhere holds none up: the sink's state must have v and
// the rest of its batch as still to be sent.
func Send[T, M any](in *Reader[T], ch chan<- M, v M) error {
	n := in.c.to
	for {
		overdue := n.beforeSend()
		if err := n.check(); err != nil {
			return err
		}
		select {
		case ch <- v:
			return nil
		case <-overdue:
			n.giveUpOnReceiver()
		case <-n.wake:
		case <-n.ctx.Done():
		}
	}
}

// beforeSend lets an urgent cut pass the sink. For another, it returns a channel that says when
// the receiver has kept it waiting too long.
func (n *node) beforeSend() <-chan time.Time {
	c := n.pendingCut()
	switch {
	case c == nil:
	case c.urgent.Load():
		n.arrive(c)
	default:
		return time.After(sendPatience)
	}
	return nil
}

// giveUpOnReceiver lets a cut pass the sink. A suspend then lets the queues above run into the
// sink's, while any other cut need not wait for them.
func (n *node) giveUpOnReceiver() {
	c := n.pendingCut()
	if c != nil && !c.last {
		c.hurry()
	}
	n.pauseAtOnce()
}
