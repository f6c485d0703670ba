package mqtt_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/mqtt"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestTheSessionKeepsWhatComesWhileAJobIsSuspended(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	j := w.start(w.numbers()).subscribed()
	w.send(counting(0, 700)...)
	j.expect(counting(0, 700)...)
	j.suspend()

	w.send(counting(700, 7000)...) // more than the source reads ahead
	j = w.start(w.numbers())
	j.expect(counting(700, 7000)...)
	j.suspend()
	assert.Empty(t, w.remaining(w.id, w.topic))
}

func TestNothingIsAcknowledgedBeforeACheckpointHoldsIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var diskFails atomic.Bool
	p := stage.NewPipeline(stage.Checkpoints(w.folder, time.Hour))
	p.JoinCheckpoints("disk", stage.Stateless(), stage.Commit{Sync: func(context.Context) error {
		if diskFails.Load() {
			return errors.New("the disk is full")
		}
		return nil
	}})
	j := w.startIn(p, w.numbers()).subscribed()
	w.send(counting(0, 30)...)
	j.expect(counting(0, 30)...)
	require.NoError(t, j.Checkpoint(t.Context()))

	diskFails.Store(true)
	w.send(counting(30, 60)...)
	require.ErrorContains(t, j.wait(), "the disk is full")
	assert.Greater(t, len(j.values()), 30)
	assert.Equal(t, counting(30, 60), w.remainingNumbers(w.id, w.topic))
}

func TestASmallWindowNeitherStallsNorSlowsTheJob(t *testing.T) {
	t.Parallel()
	asking := func(t testing.TB) *world { return newWorld(t) }
	for name, c := range map[string]struct {
		world func(testing.TB) *world
		asks  uint16
		n     int
	}{
		"asked for":          {asking, 20, 3000},
		"imposed":            {func(t testing.TB) *world { return worldWith(t, quirks{window: 20}) }, 1000, 3000},
		"not the announced":  {func(t testing.TB) *world { return worldWith(t, quirks{window: 32}) }, 1000, 4800},
		"tiny, and kept mum": {func(t testing.TB) *world { return worldWith(t, quirks{window: 1}) }, 1000, 150},
	} {
		t.Run(name, func(t *testing.T) {
			w := c.world(t)
			w.open(w.id, w.topic)
			w.send(counting(0, c.n)...)
			s := w.numbers()
			s.Broker.Connect = func(hello *paho.Connect) error {
				hello.Properties.ReceiveMaximum = &c.asks
				return nil
			}
			// The time between checkpoints is the source's, and that within them the disk's.
			var between atomic.Int64
			done := time.Now()
			p := stage.NewPipeline(stage.Checkpoints(w.folder, time.Hour))
			p.JoinCheckpoints("clock", stage.Stateless(), stage.Commit{
				Prepare: func(context.Context) error { between.Add(int64(time.Since(done))); return nil },
				Done:    func(context.Context) error { done = time.Now(); return nil },
			})
			w.startIn(p, s).expect(counting(0, c.n)...)
			assert.Less(t, time.Duration(between.Load()), 10*time.Second, "a wait at each of 150 windows would take 15s")
		})
	}
}

func TestUnacknowledgedMessagesLeaveRoomInTheQueueForAnOutage(t *testing.T) {
	t.Parallel()
	w := worldWith(t, quirks{queue: 1000})
	j := w.start(w.numbers()).subscribed()
	for from := 0; from < 3000; from += 100 { // no lull, and no periodic checkpoint
		w.send(counting(from, from+100)...)
		w.await(func() bool { held, _ := w.own.holds(w.id); return held < 250 })
	}
	j.expect(counting(0, 3000)...)
	j.kill()
	w.send(counting(3000, 3700)...)
	_, dropped := w.own.holds(w.id)
	assert.Zero(t, dropped)
}

func TestASteadyFeedIsNotCheckpointedAtEveryWindow(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var checkpoints atomic.Int64
	p := stage.NewPipeline(stage.Checkpoints(w.folder, time.Hour))
	p.JoinCheckpoints("count", stage.Stateless(), stage.Commit{Done: func(context.Context) error { checkpoints.Add(1); return nil }})
	j := w.startIn(p, w.numbers()).subscribed()
	w.send(counting(0, 2000)...)
	j.expect(counting(0, 2000)...)
	assert.Less(t, checkpoints.Load(), int64(40))
}

func TestWithoutCheckpointsWhatWasAdmittedIsAcknowledged(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.open(w.id, w.topic)
	j := w.startIn(stage.NewPipeline(), w.numbers())
	w.send(counting(0, 500)...)
	j.expect(counting(0, 500)...)
	w.publish(&paho.Publish{Topic: w.topic, Payload: []byte("500")}) // QoS 0
	j.expect(counting(0, 501)...)
	j.Drain()
	require.NoError(t, j.wait())
	assert.Empty(t, w.remaining(w.id, w.topic))
}

func TestAnEndOrADrainAcknowledgesJustWhatWasEmitted(t *testing.T) {
	t.Parallel()
	for _, drain := range []bool{false, true} {
		w := newWorld(t)
		w.open(w.id, w.topic)
		w.send(counting(0, 1000)...)
		p, s := stage.NewPipeline(stage.Checkpoints(w.folder, time.Hour)), w.numbers()
		s.Decode = func(m *paho.Publish, emit func(event.Event[int])) error {
			err := decodeNumber(m, emit)
			if string(m.Payload) == "300" {
				if !drain {
					return io.EOF
				}
				p.Drain()
			}
			return err
		}
		j := w.startIn(p, s)
		require.NoError(t, j.wait())
		assert.True(t, len(j.values()) == 301 || drain && len(j.values()) > 301)
		assert.Equal(t, counting(0, 1000), append(j.values(), w.remainingNumbers(w.id, w.topic)...))
	}
}

func TestABadMessageNamesItsTopicAndCanBeSetAside(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.open(w.id, w.topic)
	w.publish(w.message("1"), w.message("two"), w.message("3"))
	s := w.numbers()
	require.ErrorContains(t, w.start(s).wait(), `decoding a message on "`+w.topic+`": strconv.Atoi: parsing "two"`)

	s.DeadLetter = func(context.Context, *paho.Publish, error) error { return errors.New("no room") }
	require.ErrorContains(t, w.start(s).wait(), "no room")

	var aside []string
	s.DeadLetter = func(_ context.Context, m *paho.Publish, err error) error {
		assert.ErrorContains(t, err, w.topic)
		aside = append(aside, string(m.Payload))
		return nil
	}
	j := w.start(s)
	j.expect(1, 3)
	assert.EqualValues(t, 1, j.stream.Stats().Dropped)
	j.suspend()
	assert.Equal(t, []string{"two"}, aside)
	assert.Empty(t, w.remaining(w.id, w.topic))
}

func TestRetainedMessagesComeOnlyIfAskedForAndOnlyOnce(t *testing.T) {
	t.Parallel()
	for _, retained := range []bool{false, true} {
		w := newWorld(t)
		w.publish(&paho.Publish{Topic: w.topic, QoS: 1, Retain: true, Payload: []byte("1")})
		s, want := w.numbers(), []int{2}
		if s.Retained = retained; retained {
			want = []int{1, 2}
		}
		s.Decode = func(m *paho.Publish, emit func(event.Event[int])) error {
			assert.Equal(t, string(m.Payload) == "1", m.Retain)
			return decodeNumber(m, emit)
		}
		j := w.start(s, source.OnArrival()).subscribed()
		w.send(2)
		j.expect(want...)
		j.suspend()

		j = w.start(s, source.OnArrival())
		w.send(3)
		j.expect(3)
		w.send(4)
		j.expect(3, 4)
		j.suspend()
		w.publish(&paho.Publish{Topic: w.topic, QoS: 1, Retain: true})
	}
}

func TestALostSessionFailsEveryStartUntilGapsAreAllowed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start(w.numbers()).subscribed().kill()
	w.forget(w.id)
	for range 2 {
		require.ErrorIs(t, w.start(w.numbers()).wait(), mqtt.ErrSessionLost)
	}
	s := w.numbers()
	s.AllowGaps = true
	j := w.start(s)
	w.await(func() bool {
		w.send(1)
		return len(j.values()) > 0
	})
	assert.EqualValues(t, 1, j.stream.Stats().Dropped)
}

func TestASessionThatIsLostInAnOutageFailsTheRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	j := w.start(w.numbers()).subscribed()
	w.wire.cut()
	w.forget(w.id)
	w.wire.mend()
	require.ErrorIs(t, j.wait(), mqtt.ErrSessionLost)
}

func TestABrokerThatKeepsNoSessionIsRefused(t *testing.T) {
	t.Parallel()
	w := worldWith(t, quirks{properties: packets.Properties{SessionExpiryInterval: new(uint32)}})
	require.ErrorContains(t, w.start(w.numbers()).wait(), "keeps no session")
}

func TestMessagesOfTheSessionsOtherTopicsAreNotDecoded(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.open(w.id, w.topic+"/old")
	w.publish(&paho.Publish{Topic: w.topic + "/old", QoS: 1, Payload: []byte("no number")})
	s := w.numbers()
	require.ErrorContains(t, w.startIn(stage.NewPipeline(), s).wait(), w.topic+`/old", which is none of the Topics`)

	s.AllowGaps = true
	j := w.start(s).subscribed()
	w.send(1)
	j.expect(1)
	assert.EqualValues(t, 1, j.stream.Stats().Dropped)
}

func TestADeployMayChangeTheTopics(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start(w.numbers()).subscribed().suspend()

	s, other := w.numbers(), &paho.Publish{Topic: w.topic + "/other", QoS: 1, Payload: []byte("1")}
	s.Topics = append(s.Topics, other.Topic)
	j := w.start(s)
	w.await(func() bool {
		w.publish(other)
		return len(j.values()) > 0
	})
	j.suspend()

	s = w.numbers()
	require.ErrorContains(t, w.start(s).wait(), `also read the topics ["`+other.Topic)
	s.AllowGaps = true
	j = w.start(s)
	for _, n := range []int{2, 3} { // the second comes after the broker's answer to the subscription
		w.send(n)
		j.expect(counting(2, n+1)...)
	}
	j.suspend()
	w.publish(other)
	assert.Empty(t, w.remaining(w.id, w.topic), "the session has given up the other topic")
}

func TestAHeldSourceKeepsItsConnection(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.open(w.id, w.topic)
	w.publish(slices.Repeat([]*paho.Publish{w.message(strings.Repeat(" ", 100<<10))}, 150)...)
	s := w.numbers()
	s.Broker.Connect = func(hello *paho.Connect) error { hello.KeepAlive = 2; return nil }
	s.Broker.OnOutage = func(cause error) error { return cause }
	s.Decode = func(_ *paho.Publish, emit func(event.Event[int])) error { emit(event.Event[int]{}); return nil }
	p, n := stage.NewPipeline(stage.Capacity(1)), 0
	sink.Func(mqtt.Subscribe(p, s), func(event.Event[int]) error {
		switch n++; n {
		case 1:
			time.Sleep(3500 * time.Millisecond)
		case 150:
			p.Drain()
		}
		return nil
	})
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, 150, n)
}

func TestBadSubscriptionsAreRefused(t *testing.T) {
	t.Parallel()
	type subscription = mqtt.Subscription[int]
	w := worldWith(t, quirks{forbidden: "secrets"})
	for want, change := range map[string]func(*subscription){
		"mqtt://host:port":                  func(s *subscription) { s.Broker.URL = "http://" + w.address },
		"needs its ClientID":                func(s *subscription) { s.ClientID = "" },
		"and Decode":                        func(s *subscription) { s.Decode = nil },
		"has no Topics":                     func(s *subscription) { s.Topics = nil },
		"only as the last":                  func(s *subscription) { s.Topics = []string{"a/#/b"} },
		"as a whole level":                  func(s *subscription) { s.Topics = []string{"a+"} },
		"control character":                 func(s *subscription) { s.Topics = []string{"a\x00"} },
		`"a/+/c" and "a/b/#" overlap`:       func(s *subscription) { s.Topics = []string{"a/+/c", "b", "a/b/#"} },
		`"a" and "$share/g/a/#" overlap`:    func(s *subscription) { s.Topics = []string{"a", "a/+", "$SYS/x", "$share/g/a/#"} },
		`"secrets" with QoS 1: Not authori`: func(s *subscription) { s.Topics = []string{"+/a", "+/b", "secrets"} },
		"not set CleanStart": func(s *subscription) {
			s.Broker.Connect = func(c *paho.Connect) error { c.CleanStart = true; return nil }
		},
	} {
		s := w.numbers()
		change(&s)
		assert.ErrorContains(t, w.startIn(stage.NewPipeline(), s).wait(), want)
	}
}
