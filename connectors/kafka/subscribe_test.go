package kafka_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/braid/braid/connectors/kafka"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// batch runs a subscription up to the end.
func batch(t *testing.T, dir string, s kafka.Subscription[int]) []int {
	t.Helper()
	s.UntilEnd = true
	j := subscribe(t, dir, s)
	require.NoError(t, j.wait())
	return j.values()
}

func TestTopicsAndPartitionsMergeInOrder(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	a, b := c.topic(3), c.topic(2)
	const n = 60_000
	c.put(a, 0, count(0, n, 3)...)
	c.put(a, 2, count(1, n, 3)...)
	c.put(b, 1, count(2, n, 3)...)
	require.Equal(t, count(0, n, 1), batch(t, "", c.numbers(a, b, a)))
}

func TestEveryCompressionAndOlderBrokers(t *testing.T) {
	t.Parallel()
	for _, c := range []*cluster{newCluster(t), newFake(t, kfake.MaxVersions(kversion.V2_4_0()))} {
		topic := c.topic(1)
		for i, codec := range []kgo.CompressionCodec{kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()} {
			records := numbered(topic, 0, count(500*i, 500*i+500, 1)...)
			require.NoError(t, c.client(kgo.ProducerBatchCompression(codec)).ProduceSync(t.Context(), records...).FirstErr())
		}
		require.Equal(t, count(0, 2500, 1), batch(t, "", c.numbers(topic)))
	}
}

func TestStartAtATimeOrTheEnd(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	topic, base := c.topic(2), time.Now().Truncate(time.Second).Add(-time.Minute)
	records := append(numbered(topic, 1, 0), numbered(topic, 0, 1, 2, 3, 4)...)
	for i, r := range records {
		r.Timestamp = base.Add(time.Duration(i) * time.Second)
	}
	c.produce(records...)
	s := c.numbers(topic)
	for after, want := range map[time.Duration][]int{2 * time.Second: {2, 3, 4}, 2*time.Second + 1: {3, 4}, time.Hour: nil, -100 * 365 * 24 * time.Hour: {0, 1, 2, 3, 4}} {
		s.From = kafka.At(base.Add(after))
		require.Equal(t, want, batch(t, "", s), "from %v", after)
	}
	s.From = kafka.End()
	require.Empty(t, batch(t, "", s))
}

func TestAJobThatBeganAtTheEndGoesOnFromThere(t *testing.T) {
	t.Parallel()
	c, dir := newCluster(t), t.TempDir()
	topic := c.topic(3)
	for p := range 3 {
		c.put(topic, p, p)
	}
	s := c.numbers(topic)
	s.From, s.Group = kafka.End(), topic
	j := subscribe(t, dir, s)
	j.until("a checkpoint", func() bool { return len(c.offsets(topic)) == 3 })
	j.suspend()
	for p := range 3 {
		c.put(topic, p, 10+p)
	}
	subscribe(t, dir, s, source.IdleTimeout(100*time.Millisecond)).expect(10, 11, 12)
}

func TestABatchJobKeepsItsEnd(t *testing.T) {
	t.Parallel()
	c, dir := newCluster(t), t.TempDir()
	topic := c.topic(2)
	const n = 20_000
	c.put(topic, 0, count(0, n, 2)...)
	s := c.numbers(topic)
	for chunk := range slices.Chunk(count(1, n, 2), 1000) {
		c.put(topic, 1, chunk...)
	}
	s.UntilEnd, s.Group = true, topic
	stuck := s
	stuck.Decode = func(r *kgo.Record, emit func(event.Event[int])) error {
		time.Sleep(time.Millisecond)
		return decodeNumber(r, emit)
	}
	first := subscribe(t, dir, stuck)
	first.until("a checkpoint", func() bool { return len(c.offsets(topic)) > 0 })
	first.suspend()

	c.put(topic, 0, n, n+1)
	require.Equal(t, count(0, n, 1), append(first.values(), batch(t, dir, s)...))
	require.Equal(t, map[int32]int64{0: n / 2, 1: n / 2}, c.offsets(topic))
	require.Empty(t, batch(t, dir, s))
}

func TestResumeAndGroup(t *testing.T) {
	t.Parallel()
	c, dir := newCluster(t), t.TempDir()
	topic := c.topic(3)
	s := c.numbers(topic)
	s.Group = topic
	for round := range 3 {
		from, to := 1000*round, 1000*round+1000
		c.put(topic, 0, count(from, to, 2)...)
		c.put(topic, 1, count(from+1, to, 2)...)
		j := subscribe(t, dir, s, source.IdleTimeout(100*time.Millisecond))
		j.expect(count(from, to, 1)...)
		j.suspend()
		require.Equal(t, map[int32]int64{0: int64(to / 2), 1: int64(to / 2), 2: 0}, c.offsets(topic))
	}
}

func TestGroupWithoutCheckpoints(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.numbers(c.topic(1))
	s.Group = s.Topics[0]
	c.put(s.Group, 0, 1, 2, 3)
	subscribe(t, "", s).until("a commit", func() bool { return maps.Equal(c.offsets(s.Group), map[int32]int64{0: 3}) })
}

func TestAGroupThatRefusesFailsNothing(t *testing.T) {
	t.Parallel()
	c := newFake(t)
	s := c.numbers(c.topic(1))
	s.Group = "forbidden"
	refusals := c.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetCommit}, Err: kerr.GroupAuthorizationFailed, Count: -1})
	j := subscribe(t, t.TempDir(), s)
	j.until("a refusal", func() bool { return refusals.Hits() > 0 })
	c.put(s.Topics[0], 0, 1, 2)
	j.expect(1, 2)
	j.suspend()
}

func TestOnlyCommittedRecordsAreRead(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	topic := c.topic(1)
	producer := c.client(kgo.TransactionalID(topic))
	begin := func(numbers ...int) {
		require.NoError(t, producer.BeginTransaction())
		require.NoError(t, producer.ProduceSync(t.Context(), numbered(topic, 0, numbers...)...).FirstErr())
	}
	end := func(how kgo.TransactionEndTry) { require.NoError(t, producer.EndTransaction(t.Context(), how)) }
	begin(1, 2)
	end(kgo.TryCommit)
	begin(count(100, 5000, 1)...)
	end(kgo.TryAbort)
	begin(3)
	c.put(topic, 0, 4)
	require.Equal(t, []int{1, 2}, batch(t, "", c.numbers(topic)), "up to the open transaction")

	j := subscribe(t, "", c.numbers(topic))
	j.expect(1, 2)
	end(kgo.TryCommit)
	j.expect(1, 2, 3, 4)
}

func TestAnOpenTransactionIsNoSilence(t *testing.T) {
	t.Parallel()
	const timeout = 300 * time.Millisecond
	c := newCluster(t)
	topic := c.topic(2)
	c.put(topic, 0, 1, 5)
	c.put(topic, 1, 2)
	producer := c.client(kgo.TransactionalID(topic), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	require.NoError(t, producer.BeginTransaction())
	require.NoError(t, producer.ProduceSync(t.Context(), numbered(topic, 1, 3, 4)...).FirstErr())

	j := subscribe(t, "", c.numbers(topic), source.IdleTimeout(timeout))
	j.expect(1, 2)
	time.Sleep(4 * timeout)
	require.NotContains(t, j.values(), 5)
	require.NoError(t, producer.EndTransaction(t.Context(), kgo.TryCommit))
	j.expect(1, 2, 3, 4, 5)
}

func TestCompactionAndTombstones(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	topic := c.topic(1, "cleanup.policy=compact", "segment.ms=1", "min.cleanable.dirty.ratio=0")
	for n, key := range []string{"a", "b", "a", "c", "b", "d"} {
		r := &kgo.Record{Topic: topic, Key: []byte(key), Value: []byte(strconv.Itoa(n))}
		if n == 4 {
			r.Value = nil
		}
		c.produce(r)
		time.Sleep(5 * time.Millisecond) // for a new segment
	}
	s := c.numbers(topic)
	s.Decode = func(r *kgo.Record, emit func(event.Event[int])) error {
		n := int(r.Offset)
		if r.Value == nil {
			n = -n
		}
		emit(event.Event[int]{Index: event.Index(r.Offset), Value: n})
		return nil
	}
	if c.fake != nil {
		c.fake.Compact()
	}
	for began := time.Now(); len(batch(t, "", s)) > 4 && time.Since(began) < patience; {
		time.Sleep(200 * time.Millisecond)
	}
	require.Equal(t, []int{2, 3, -4, 5}, batch(t, "", s))
}

func TestARecordThatCannotBeDecoded(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	topic := c.topic(2)
	c.produce(slices.Concat(numbered(topic, 1, 1, 2), []*kgo.Record{{Topic: topic, Partition: 1, Value: []byte("x")}}, numbered(topic, 1, 3))...)
	place := "topic " + topic + ", partition 1, offset 2: "
	s := c.numbers(topic)
	s.UntilEnd = true
	err := subscribe(t, "", s).wait()
	require.ErrorContains(t, err, place)
	require.ErrorIs(t, err, strconv.ErrSyntax)

	var dead []string
	s.DeadLetter = func(_ context.Context, r *kgo.Record, err error) error {
		dead = append(dead, string(r.Value), err.Error()[:len(place)])
		return nil
	}
	j := subscribe(t, "", s)
	require.NoError(t, j.wait())
	require.Equal(t, []int{1, 2, 3}, j.values())
	require.Equal(t, []string{"x", place}, dead)
	require.EqualValues(t, 1, j.Snapshot()[0].Dropped)

	s.DeadLetter = func(context.Context, *kgo.Record, error) error { return io.ErrShortWrite }
	err = subscribe(t, "", s).wait()
	require.ErrorContains(t, err, place)
	require.ErrorIs(t, err, io.ErrShortWrite)

	s.Decode = func(*kgo.Record, func(event.Event[int])) error { panic("in Decode") }
	require.ErrorContains(t, subscribe(t, "", s).wait(), "in Decode")
}

// suspendedAfter returns the folder of a job that has read some numbers from a new topic.
func suspendedAfter(c *cluster, numbers ...int) (topic, dir string) {
	topic, dir = c.topic(1), c.t.TempDir()
	c.put(topic, 0, numbers...)
	j := subscribe(c.t, dir, c.numbers(topic))
	j.expect(numbers...)
	j.suspend()
	return topic, dir
}

func TestOtherTopicsAreRefused(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	topic, dir := suspendedAfter(c, 0, 1)
	require.ErrorContains(t, subscribe(t, dir, c.numbers(topic, c.topic(1))).wait(), "SubscribeKafka("+topic+")")
}

func TestOffsetsLostToRetention(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	topic, dir := suspendedAfter(c, 0, 1, 2)
	c.put(topic, 0, 3, 4, 5, 6)
	c.expire(topic, 5)
	s := c.numbers(topic)
	require.ErrorContains(t, subscribe(t, dir, s).wait(), "topic "+topic+", partition 0: offsets 3 to 4 were deleted")
	require.Equal(t, []int{5, 6}, batch(t, "", s), "a new job")

	s.AllowGaps = true
	j := subscribe(t, dir, s)
	j.expect(5, 6)
	require.EqualValues(t, 2, j.Snapshot()[0].Dropped)
}

func TestATopicThatIsMadeAgain(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	topic, dir := suspendedAfter(c, 0, 1)
	running := subscribe(t, "", c.numbers(topic))
	running.expect(0, 1)
	c.remove(topic)
	c.create(topic, 1)
	c.put(topic, 0, 5, 6, 7, 8)
	require.ErrorContains(t, running.wait(), "made again")
	require.Equal(t, []int{0, 1}, running.values())
	require.ErrorContains(t, subscribe(t, dir, c.numbers(topic)).wait(), "topic "+topic+" has been made again")
}

func TestATopicThatIsMissing(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	topic := c.topic(1)
	c.put(topic, 0, 1)
	never, deleted := subscribe(t, "", c.numbers("misspelled")), subscribe(t, "", c.numbers(topic))
	deleted.expect(1)
	c.remove(topic)
	require.ErrorContains(t, never.wait(), "topic misspelled does not exist")
	require.ErrorContains(t, deleted.wait(), "topic "+topic+" does not exist")
}

func TestATruncatedLog(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]kmsg.OffsetForLeaderEpochResponseTopicPartition{
		"its epoch ends sooner": {LeaderEpoch: 1, EndOffset: 2},
		"its epoch is gone":     {LeaderEpoch: 0, EndOffset: 5},
	} {
		c, dir := newFake(t), t.TempDir()
		topic := c.topic(1)
		require.NoError(t, c.fake.MoveTopicPartition(topic, 0, (c.fake.LeaderFor(topic, 0)+1)%3))
		c.put(topic, 0, 0, 1, 2)
		j := subscribe(t, dir, c.numbers(topic))
		j.expect(0, 1, 2)
		require.NoError(t, j.Checkpoint(t.Context()))
		c.fake.ControlKey(int16(kmsg.OffsetForLeaderEpoch), func(r kmsg.Request) (kmsg.Response, error, bool) {
			c.fake.KeepControl()
			response := r.ResponseKind().(*kmsg.OffsetForLeaderEpochResponse)
			response.Topics = []kmsg.OffsetForLeaderEpochResponseTopic{{Topic: topic, Partitions: []kmsg.OffsetForLeaderEpochResponseTopicPartition{end}}}
			return response, nil, true
		})
		c.fake.ShufflePartitionLeaders()
		require.ErrorContains(t, j.wait(), "partition 0: the log has been truncated", name)
		require.ErrorContains(t, subscribe(t, dir, c.numbers(topic)).wait(), "read before offset 3", name)
	}

	c := newFake(t)
	topic, dir := suspendedAfter(c, 0, 1, 2)
	c.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Err: kerr.OffsetOutOfRange, Count: -1})
	require.ErrorContains(t, subscribe(t, dir, c.numbers(topic)).wait(), "the log has been truncated", "it is shorter")
}

func TestElectionsLoseNothing(t *testing.T) {
	t.Parallel()
	c := newFake(t)
	topic := c.topic(2)
	j := subscribe(t, "", c.numbers(topic))
	for round := range 4 {
		c.put(topic, 0, 2*round)
		c.put(topic, 1, 2*round+1)
		j.expect(count(0, 2*round+1, 1)...)
		c.fake.ShufflePartitionLeaders()
	}
}

func TestAnAddedPartitionIsRead(t *testing.T) {
	t.Parallel()
	c, dir := newCluster(t), t.TempDir()
	topic, idle := c.topic(1), source.IdleTimeout(100*time.Millisecond)
	c.put(topic, 0, 1)
	j := subscribe(t, dir, c.numbers(topic), idle)
	j.expect(1)
	add := func(partition, n int) {
		c.grow(topic, int32(partition+1))
		j.until("the new partition", func() bool {
			c.admin.ForceMetadataRefresh()
			return c.admin.ProduceSync(t.Context(), numbered(topic, partition, n)...).FirstErr() == nil
		})
	}
	add(1, 2)
	j.expect(1, 2)
	add(2, 3)
	j.expect(1, 2, 3)
	j.suspend()
	c.put(topic, 2, 4)
	subscribe(t, dir, c.numbers(topic), idle).expect(4)
}

func TestAnOutageIsNoSilence(t *testing.T) {
	t.Parallel()
	const timeout = 600 * time.Millisecond
	for name, outage := range map[string]func(*network, bool){
		"refused": (*network).setDown,
		"unanswered": func(n *network, begins bool) {
			if begins {
				n.silence.Lock()
			} else {
				n.silence.Unlock()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, n := newCluster(t), new(network)
			topic := c.topic(2)
			c.put(topic, 0, 1, 5)
			c.put(topic, 1, 2)
			s := c.numbers(topic)
			s.Client = c.options(n.option())

			outage(n, true) // a slow start
			j := subscribe(t, "", s, source.IdleTimeout(timeout), source.ExpectFrom(event.Index(time.Hour)))
			time.Sleep(timeout * 3 / 2)
			outage(n, false)
			j.expect(1, 2)
			atStart := j.Snapshot()[0].Failures

			outage(n, true)
			c.put(topic, 1, 3, 4)
			time.Sleep(2 * timeout)
			during := j.values()
			outage(n, false)
			require.NotContains(t, during, 5)
			j.expect(1, 2, 3, 4, 5)
			if name == "refused" { // the other is only slow
				require.Positive(t, atStart)
				require.Greater(t, j.Snapshot()[0].Failures, atStart)
			}
		})
	}
}

func TestAPartitionThatIsAheadIsPaused(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	topic := c.topic(16)
	const n = 3000 // 24 MB, against a share of 2
	records := numbered(topic, 0, count(1, n+1, 1)...)
	for _, r := range records {
		r.Key = make([]byte, 8000)
	}
	c.produce(records...)
	var decoded atomic.Int64
	s := c.numbers(topic)
	s.Decode = func(r *kgo.Record, emit func(event.Event[int])) error {
		decoded.Add(1)
		return decodeNumber(r, emit)
	}
	j := subscribe(t, "", s)
	j.until("a first fetch", func() bool { return decoded.Load() > 0 })
	time.Sleep(500 * time.Millisecond)
	require.Less(t, decoded.Load(), int64(n/4))
	j.until("the rest to count as behind", func() bool { return j.Snapshot()[0].Behind == n-decoded.Load() })
	for p := 1; p < 16; p++ {
		c.put(topic, p, n+1)
	}
	j.expect(count(1, n+1, 1)...)
	require.EqualValues(t, n+15, decoded.Load(), "none was fetched twice")
	require.Zero(t, j.Snapshot()[0].Behind)
}

func TestLateEventsDoNotDependOnTheFetches(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	topic := c.topic(1)
	c.put(topic, 0, 10, 20, 1, 30, 40, 2, 50)
	j, s := newJob(t, ""), c.numbers(topic)
	s.UntilEnd = true
	numbers := kafka.Subscribe(j.Pipeline, s)
	late, kept := sink.Collect(stage.LateEvents(numbers)), sink.Collect(numbers)
	require.NoError(t, j.start().wait())
	require.Equal(t, []int{10, 20, 30, 40, 50}, kept.Values())
	require.Equal(t, []event.Index{kept.Index()[1], kept.Index()[3]}, late.Index())
}

func TestAJobThatNeverReachesABrokerGivesUp(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		client, began := []kgo.Opt{(&network{down: true}).option()}, time.Now()
		err := subscribe(t, "", kafka.Subscription[int]{Client: client, Topics: []string{"in"}, Decode: decodeNumber}).wait()
		require.ErrorContains(t, err, "could not be reached in 30s")
		require.ErrorContains(t, err, "network is down")
		require.Equal(t, 30*time.Second, time.Since(began))

		err = publish(t, "", 1, kafka.Publication[int]{Client: client, Topic: "out", Encode: encodeNumber}).wait()
		require.ErrorContains(t, err, "network is down")
	})
}

func TestTLS(t *testing.T) {
	t.Parallel()
	server := httptest.NewTLSServer(nil) // for its certificate
	defer server.Close()
	c := newFake(t, kfake.TLS(&tls.Config{Certificates: server.TLS.Certificates}), kfake.SeedTopics(1, "in"))
	trusting := kgo.DialTLSConfig(server.Client().Transport.(*http.Transport).TLSClientConfig)
	require.NoError(t, publish(t, "", 3, c.publication("in", trusting)).wait())
	s := c.numbers("in")
	s.Client = c.options(trusting)
	require.Equal(t, []int{0, 1, 2}, batch(t, "", s))

	s.Client = c.options(kgo.DialTLS())
	require.ErrorContains(t, subscribe(t, "", s).wait(), "unknown authority")
	require.ErrorContains(t, publish(t, "", 3, c.publication("in", kgo.DialTLS())).wait(), "unknown authority")
}

func TestSecretsStayOut(t *testing.T) {
	t.Parallel()
	const secret = "hunter2-secret"
	c, dir := newFake(t, kfake.EnableSASL(), kfake.Superuser("PLAIN", "user", secret), kfake.SeedTopics(1, "in", "out")), t.TempDir()
	login := func(password string) kgo.Opt { return kgo.SASL(plain.Auth{User: "user", Pass: password}.AsMechanism()) }
	c.admin = c.client(login(secret))
	c.put("in", 0, 1)
	run := func(dir string, opts ...kgo.Opt) error {
		j := newJob(t, dir)
		s := kafka.Subscription[int]{Client: opts, Topics: []string{"in"}, Decode: decodeNumber, UntilEnd: true}
		kafka.Publish(kafka.Subscribe(j.Pipeline, s), kafka.Publication[int]{Client: opts, Topic: "out", Encode: encodeNumber})
		err := j.start().wait()
		require.NotContains(t, fmt.Sprint(err, j.Snapshot()), secret)
		return err
	}
	require.NoError(t, run(dir, c.options(login(secret))...))
	files, _ := filepath.Glob(filepath.Join(dir, "*.braid"))
	require.NotEmpty(t, files)
	for _, file := range files {
		saved, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NotContains(t, string(saved), secret)
	}
	for _, seed := range []string{"user:" + secret + "@" + c.seed, "kafka://user:" + secret + "@" + c.seed, "user:" + secret + "@localhost"} {
		require.ErrorContains(t, run("", kgo.SeedBrokers(seed)), "host:port")
	}
	c.fake.ControlKey(int16(kmsg.SASLAuthenticate), func(r kmsg.Request) (kmsg.Response, error, bool) {
		c.fake.KeepControl() // as Kafka does; the fake would only hang up
		response := r.ResponseKind().(*kmsg.SASLAuthenticateResponse)
		response.ErrorCode = kerr.SaslAuthenticationFailed.Code
		return response, nil, true
	})
	require.ErrorIs(t, run("", c.options(login(secret+"!"))...), kerr.SaslAuthenticationFailed)
}

func TestBadSubscriptions(t *testing.T) {
	t.Parallel()
	c := newFake(t, kfake.SeedTopics(1, "in"))
	for want, change := range map[string]func(*kafka.Subscription[int]){
		"needs its Topics":        func(s *kafka.Subscription[int]) { s.Topics = nil },
		"and Decode":              func(s *kafka.Subscription[int]) { s.Decode = nil },
		`topic "a/1" must be`:     func(s *kafka.Subscription[int]) { s.Topics = []string{"a/1"} },
		"cannot choose what to":   func(s *kafka.Subscription[int]) { s.Client = c.options(kgo.ConsumeTopics("in")) },
		"the Client options: max": func(s *kafka.Subscription[int]) { s.Client = c.options(kgo.BrokerMaxWriteBytes(1)) },
	} {
		s := c.numbers("in")
		change(&s)
		require.ErrorContains(t, subscribe(t, "", s).wait(), want)
	}
	c.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Err: kerr.TopicAuthorizationFailed, Count: -1})
	err := subscribe(t, "", c.numbers("in")).wait()
	require.ErrorIs(t, err, kerr.TopicAuthorizationFailed)
}
