package natsjs_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
)

func retaining(retention jetstream.RetentionPolicy) func(*jetstream.StreamConfig) {
	return func(c *jetstream.StreamConfig) { c.Retention = retention }
}

// makeDurable makes the consumer "mine" for the numbers, as a user would.
func (b *broker) makeDurable(config jetstream.ConsumerConfig) {
	config.Durable, config.FilterSubject = "mine", "t.n.*"
	require.NoError(b.t, errorOf(b.stream.CreateOrUpdateConsumer(b.t.Context(), config)))
}

func (b *broker) restart() {
	reconnects := b.js.Conn().Stats().Reconnects
	b.stop()
	b.start()
	b.await(func() bool { return b.js.Conn().Stats().Reconnects > reconnects && b.js.Conn().IsConnected() })
}

func TestEveryDeliverPolicyGoesOnAfterAKill(t *testing.T) {
	t.Parallel()
	for _, retention := range []jetstream.RetentionPolicy{jetstream.LimitsPolicy, jetstream.InterestPolicy} {
		for policy, first := range map[jetstream.DeliverPolicy]int{
			jetstream.DeliverAllPolicy: 1, jetstream.DeliverNewPolicy: 10, jetstream.DeliverLastPolicy: 9,
			jetstream.DeliverLastPerSubjectPolicy: 7, jetstream.DeliverByStartSequencePolicy: 4,
		} {
			t.Run(fmt.Sprint(retention, " ", policy), func(t *testing.T) {
				t.Parallel()
				b := newBroker(t, retaining(retention))
				require.NoError(t, errorOf(b.stream.CreateConsumer(t.Context(), jetstream.ConsumerConfig{Durable: "keeps", FilterSubject: "t.n.*"})))
				b.sendNumbers(1, 9)
				config := jetstream.ConsumerConfig{DeliverPolicy: policy}
				if policy == jetstream.DeliverByStartSequencePolicy {
					config.OptStartSeq = 4
				}
				b.makeDurable(config)
				require.NoError(t, b.stream.DeleteConsumer(t.Context(), "keeps"))
				j := newJob(t, b, "mine")
				b.sendNumbers(10, 11)
				want := counting(first, 11)
				if policy == jetstream.DeliverLastPerSubjectPolicy {
					want = counting(9, 11) // 10 and 11 have replaced 7 and 8
				}
				b.send("t.other.0", "x", "y")
				j.requireUpTo(11, want)

				b.sendNumbers(12, 30) // several on each subject
				j.killAfter(30)
				j.killAfter(30)
				b.restart()
				b.sendNumbers(31, 40)
				j.requireUpTo(40, append(want, counting(12, 40)...))

				// The durable does the acknowledging again.
				done := start(t, j.wire(50))
				b.await(func() bool { return b.consumer("mine").NumWaiting > 0 })
				b.sendNumbers(41, 50)
				require.NoError(t, done())
				assert.Equal(t, append(want, counting(12, 50)...), j.numbers)
				b.await(func() bool { return b.consumer("mine").AckFloor.Stream == 52 })
				assert.Equal(t, 1, b.state().Consumers)
			})
		}
	}
}

func TestTheLastOfEachSubjectComesOnceAcrossASuspend(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	const subjects = 300
	for n := 1; n <= 2*subjects; n++ { // together they are more than a request may bring
		b.send("t.n."+strconv.Itoa(n%subjects), fmt.Sprintf("%05000d", n))
	}
	b.makeDurable(jetstream.ConsumerConfig{DeliverPolicy: jetstream.DeliverLastPerSubjectPolicy, MaxAckPending: 10})
	j := newJob(t, b, "mine")
	decode := j.Decode
	j.Decode = func(m *jetstream.RawStreamMsg, emit func(event.Event[int])) error {
		time.Sleep(time.Millisecond) // so that the suspend usually comes before the last of them
		return decode(m, emit)
	}
	require.NoError(t, errorOf(j.suspendAfter(subjects+1)))

	j.Decode = decode
	b.send("t.n.new", decimal(counting(601, 650))...)
	j.requireUpTo(650, counting(subjects+1, 650))
}

func TestMaxDeliverLosesNothing(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		retention jetstream.RetentionPolicy
		policy    jetstream.DeliverPolicy
	}{
		{jetstream.LimitsPolicy, jetstream.DeliverAllPolicy}, {jetstream.LimitsPolicy, jetstream.DeliverNewPolicy},
		{jetstream.InterestPolicy, jetstream.DeliverAllPolicy}, {jetstream.InterestPolicy, jetstream.DeliverNewPolicy},
		{jetstream.WorkQueuePolicy, jetstream.DeliverAllPolicy},
	} {
		for _, deliveries := range []int{1, 2} {
			t.Run(fmt.Sprint(tc, deliveries), func(t *testing.T) {
				t.Parallel()
				b := newBroker(t, retaining(tc.retention))
				b.makeDurable(jetstream.ConsumerConfig{DeliverPolicy: tc.policy, MaxDeliver: deliveries, AckWait: 20 * time.Millisecond})
				j := newJob(t, b, "mine")
				givenUp := func() bool {
					info := b.consumer("mine")
					return info.NumAckPending == 0 && info.NumPending == 0
				}
				b.sendNumbers(1, 3)
				j.killAfter(3, givenUp) // before any checkpoint that the user has asked for
				b.sendNumbers(4, 6)
				j.requireUpTo(6, counting(1, 6))
				b.sendNumbers(7, 9)
				j.killAfter(9, givenUp)
				b.restart()
				b.sendNumbers(10, 12)
				j.requireUpTo(12, counting(1, 12))
			})
		}
	}
}

func TestADurableThatLapsesOnAnInterestStreamIsReported(t *testing.T) {
	t.Parallel()
	const lapsed = "it had expired or been deleted, and stream T keeps messages only for a consumer"
	for _, how := range []string{"expired", "made again by the user", "before its first message", "with nothing missed"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			b := newBroker(t, retaining(jetstream.InterestPolicy))
			b.makeDurable(jetstream.ConsumerConfig{})
			j := newJob(t, b, "mine")
			var before []int
			if how == "before its first message" {
				j.startEmpty()
			} else {
				before = counting(1, 3)
				b.sendNumbers(1, 3)
				j.requireUpTo(3, before)
			}
			if how != "with nothing missed" {
				b.sendNumbers(4, 6)
			}
			b.makeDurable(jetstream.ConsumerConfig{InactiveThreshold: 10 * time.Millisecond})
			b.await(func() bool { return b.state().Consumers == 0 && b.state().Msgs == 0 })
			if how == "made again by the user" {
				b.makeDurable(jetstream.ConsumerConfig{})
			}
			if how == "with nothing missed" {
				j.startEmpty()
			} else {
				assert.ErrorContains(t, errorOf(j.suspendAfter(9)), lapsed)
				assert.ErrorContains(t, errorOf(j.suspendAfter(9)), lapsed, "a restart does not hide it")
				j.AllowGaps = true
			}
			b.sendNumbers(7, 9)
			j.requireUpTo(9, append(before, 7, 8, 9))
			j.AllowGaps = false
			b.sendNumbers(10, 10)
			j.requireUpTo(10, append(before, 7, 8, 9, 10))
		})
	}
}

func TestASuspendBeforeTheFirstMessageEndsNothing(t *testing.T) {
	t.Parallel()
	j := newJob(t, newBroker(t), "mine")
	for range 5 {
		p := j.wire(-1)
		p.Suspend()
		require.NoError(t, run(t, p))
	}
	j.sendNumbers(1, 3)
	j.requireUpTo(3, counting(1, 3))
}

func TestADurableMayStartBeyondTheStreamsEnd(t *testing.T) {
	t.Parallel()
	b := newBroker(t, onlyNumbers)
	b.makeDurable(jetstream.ConsumerConfig{DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: 5})
	j := newJob(t, b, "mine")
	j.startEmpty()
	b.sendNumbers(1, 2)
	j.startEmpty()
	b.sendNumbers(3, 6)
	j.requireUpTo(6, []int{5, 6})
}

func quietly() nats.Option { return nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}) }

// withUser adds the user "limited", who may publish only to some subjects.
func withUser(allowed ...string) func(*server.Options) {
	return func(o *server.Options) {
		permissions := &server.Permissions{Publish: &server.SubjectPermission{Allow: allowed}}
		o.Users = []*server.User{{Username: "all"}, {Username: "limited", Password: "test", Permissions: permissions}}
		o.NoAuthUser = "all"
	}
}

func TestADeniedAcknowledgementFailsTheRun(t *testing.T) {
	t.Parallel()
	b := newBrokerWith(t, withUser("$JS.API.>"), retaining(jetstream.WorkQueuePolicy))
	b.makeDurable(jetstream.ConsumerConfig{MaxAckPending: 10})
	b.sendNumbers(1, 50)
	j := newJob(t, b, "mine")
	j.JetStream = b.connect(nats.UserInfo("limited", "test"), quietly())
	for range 2 { // the second run is given only what its checkpoint holds
		_, err := j.suspendAfter(50)
		assert.ErrorIs(t, err, nats.ErrPermissionViolation)
		assert.ErrorContains(t, err, "acknowledging to consumer mine")
	}
	j.JetStream = b.js
	j.requireUpTo(50, counting(1, 50))
	b.await(func() bool { return b.state().Msgs == 0 })
}

func TestAcknowledgementsThatAnotherAccountDropsFailTheRun(t *testing.T) {
	t.Parallel()
	b := newBrokerWith(t, configured(t, `
		no_auth_user: owner
		accounts {
			HOME {
				jetstream: enabled
				users: [{user: owner, password: test}]
				exports: [{service: "$JS.API.>", response_type: stream}]
			}
			GUEST {
				users: [{user: guest, password: test}]
				imports: [{service: {account: HOME, subject: "$JS.API.>"}, to: "home.>"}]
			}
		}`))
	b.sendNumbers(1, 5)
	j := newJob(t, b, "mine")
	var err error
	j.JetStream, err = jetstream.NewWithAPIPrefix(b.connect(nats.UserInfo("guest", "test")).Conn(), "home")
	require.NoError(t, err)
	assert.ErrorContains(t, errorOf(j.suspendAfter(5)), "acknowledgements do not reach it")
}

// The released code could not start this job again.
func TestAReleasedSubscriptionWithDeliverNewResumes(t *testing.T) {
	t.Parallel()
	b, dir := releasedJob(t, "subscribe-deliver-new")
	b.send("t.n.0", "21", "end")
	p := checkpointed(dir)
	got := gathered(natsjs.Subscribe(p, b.numbers("mine")))
	require.NoError(t, run(t, p))
	assert.Equal(t, counted(11, 21), *got)
}

func TestAReleasedSubscriptionNoticesThatItsDurableHasLapsed(t *testing.T) {
	t.Parallel()
	b, dir := releasedJob(t, "subscribe-interest")
	require.NoError(t, b.stream.DeleteConsumer(t.Context(), "mine"))
	b.await(func() bool { return b.state().Msgs == 0 })
	for range 2 {
		p := checkpointed(dir)
		gathered(natsjs.Subscribe(p, b.numbers("mine")))
		assert.ErrorContains(t, run(t, p), "it had expired or been deleted")
	}
}
