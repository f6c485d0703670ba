package mqtt_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// warm has a job read from 0 to 10, slowly enough to see how the broker gives out identifiers.
func (j *job) warm() *job {
	for i := 0; i < 10; i += 5 {
		j.w.send(counting(i, i+5)...)
		j.expect(counting(0, i+5)...)
		require.NoError(j.w.t, j.Checkpoint(j.w.t.Context()))
		time.Sleep(300 * time.Millisecond)
	}
	return j
}

// loseAcknowledgements has a checkpoint hold some messages, and kills the job before the broker hears so.
func (j *job) loseAcknowledgements(numbers ...int) {
	before := j.values()
	j.w.wire.mute.Store(true)
	j.w.send(numbers...)
	j.expect(append(before, numbers...)...)
	require.NoError(j.w.t, j.Checkpoint(j.w.t.Context()))
	j.w.wire.cut()
	j.kill()
	j.w.wire.mend()
}

func TestMessagesThatACheckpointHoldsAreNotEmittedAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	same := slices.Repeat([]int{7}, 100)
	w.start(w.numbers(), source.OnArrival()).subscribed().warm().loseAcknowledgements(same...)
	w.send(7, 8)
	j := w.start(w.numbers(), source.OnArrival())
	j.expect(7, 8)
	j.suspend()
	assert.Empty(t, w.remaining(w.id, w.topic))
}

func TestAnOutageRepeatsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	j := w.start(w.numbers(), source.OnArrival()).subscribed().warm()
	w.wire.mute.Store(true)
	w.send(counting(10, 400)...) // some are acknowledged in vain, and the last not at all
	j.expect(counting(0, 400)...)
	w.wire.cut()
	w.send(counting(400, 500)...)
	w.wire.mend()
	j.expect(counting(0, 500)...)
	j.suspend()
	assert.Empty(t, w.remaining(w.id, w.topic))
}

func TestRepeatsThatCannotBeToldFromNewMessagesAreNeverLate(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		world *world
		n     int
	}{
		"the first of a session":  {newWorld(t), 5000},
		"with reused identifiers": {worldWith(t, quirks{reusesIDs: true}), 100},
	} {
		t.Run(name, func(t *testing.T) {
			w := c.world
			w.t = t
			w.start(w.numbers()).subscribed().loseAcknowledgements(counting(0, c.n)...)
			w.send(c.n)
			j := w.start(w.numbers())
			j.expect(c.n-1, c.n) // the last is not late, so it might be new
			assert.EqualValues(t, c.n-1, j.stream.Stats().Dropped)
			j.suspend()
		})
	}
}

func TestANewMessageThatLooksLikeARepeatIsKept(t *testing.T) {
	t.Parallel()
	w := worldWith(t, quirks{reusesIDs: true})
	j := w.start(w.numbers(), source.OnArrival()).subscribed().warm()
	w.send(7)
	j.expect(append(counting(0, 10), 7)...)
	j.suspend() // its checkpoint cannot know that the acknowledgement arrived

	// The next has the same identifier and bytes, and is delivered to a run that fails.
	w.send(7)
	s := w.numbers()
	s.Decode = failing
	require.ErrorContains(t, w.start(s, source.OnArrival()).wait(), "cannot decode")
	w.start(w.numbers(), source.OnArrival()).expect(7)
}

func TestASendersRepeatIsNotLateButAnotherOldMessageIs(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	j := w.start(w.numbers(), source.Lateness(1)).subscribed()
	w.send(10, 20, 30, 40, 10, 20, 50)
	j.expect(10, 20, 30, 40)
	assert.EqualValues(t, 2, j.stream.Stats().Dropped)
	require.NoError(t, j.Checkpoint(t.Context()))
	w.send(15, 60)
	require.ErrorAs(t, j.wait(), new(*stage.OrderError))

	w.start(w.numbers(), source.Lateness(1), source.KeepLate()).expect(15, 50)
}
