package kafka_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/goleak"

	"github.com/braid/braid/connectors/kafka"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestMain(m *testing.M) {
	if job := os.Getenv(childVariable); job != "" {
		child(strings.Split(job, "\n"))
	}
	if member := os.Getenv(memberVariable); member != "" {
		groupMember(strings.Split(member, "\n"))
	}
	goleak.VerifyTestMain(m)
}

const patience, glance = time.Minute, 10 * time.Millisecond

// cluster is the broker at BRAID_KAFKA, or else three fake ones of the test's own.
type cluster struct {
	t     testing.TB
	seed  string
	fake  *kfake.Cluster
	admin *kgo.Client
}

func newCluster(t testing.TB) *cluster {
	if seed := os.Getenv("BRAID_KAFKA"); seed != "" {
		return connect(t, seed, nil)
	}
	return newFake(t)
}

func newFake(t testing.TB, opts ...kfake.Opt) *cluster {
	fake, err := kfake.NewCluster(append(opts, kfake.GroupMinSessionTimeout(time.Second))...)
	require.NoError(t, err)
	t.Cleanup(fake.Close)
	return connect(t, fake.ListenAddrs()[0], fake)
}

func connect(t testing.TB, seed string, fake *kfake.Cluster) *cluster {
	c := &cluster{t: t, seed: seed, fake: fake}
	c.admin = c.client(kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0))
	return c
}

func (c *cluster) options(more ...kgo.Opt) []kgo.Opt {
	return append([]kgo.Opt{kgo.SeedBrokers(c.seed)}, more...)
}

func (c *cluster) client(more ...kgo.Opt) *kgo.Client {
	eager := []kgo.Opt{
		kgo.MetadataMinAge(20 * time.Millisecond), kgo.UnknownTopicRetries(-1), kgo.RequestRetries(1000),
		kgo.RetryBackoffFn(func(int) time.Duration { return 30 * time.Millisecond }),
	}
	client, err := kgo.NewClient(c.options(append(eager, more...)...)...)
	require.NoError(c.t, err)
	c.t.Cleanup(client.Close)
	return client
}

// topic makes one with a new name. It and any topic of progress for it go with the test.
func (c *cluster) topic(partitions int, configs ...string) string {
	name := "t" + rand.Text()[:10]
	c.create(name, partitions, configs...)
	c.t.Cleanup(func() { c.remove(name, "braid."+name) })
	return name
}

func (c *cluster) create(name string, partitions int, configs ...string) {
	topic := kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: int32(partitions), ReplicationFactor: 1}
	for _, config := range configs {
		key, value, _ := strings.Cut(config, "=")
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: &value})
	}
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = append(request.Topics, topic)
	response, err := request.RequestWith(c.t.Context(), c.admin)
	require.NoError(c.t, err)
	require.NoError(c.t, kerr.ErrorForCode(response.Topics[0].ErrorCode))
	c.await(name, response.Topics[0].TopicID)
}

// await waits until the broker has a topic. The controller answers first, and until then
// records may go to a deleted topic of the same name.
func (c *cluster) await(name string, id [16]byte) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &name}}
	for began := time.Now(); ; time.Sleep(glance) {
		response, err := request.RequestWith(c.t.Context(), c.admin)
		require.NoError(c.t, err)
		if response.Topics[0].TopicID == id {
			return
		}
		require.Less(c.t, time.Since(began), patience, "waiting for topic %s", name)
	}
}

func (c *cluster) remove(names ...string) {
	request := kmsg.NewPtrDeleteTopicsRequest()
	request.TopicNames = names
	for _, name := range names {
		request.Topics = append(request.Topics, kmsg.DeleteTopicsRequestTopic{Topic: &name})
	}
	_, err := request.RequestWith(context.Background(), c.admin)
	require.NoError(c.t, err)
	c.admin.PurgeTopicsFromClient(names...)
}

func (c *cluster) grow(topic string, partitions int32) {
	request := kmsg.NewPtrCreatePartitionsRequest()
	request.Topics = []kmsg.CreatePartitionsRequestTopic{{Topic: topic, Count: partitions}}
	response, err := request.RequestWith(c.t.Context(), c.admin)
	require.NoError(c.t, err)
	require.NoError(c.t, kerr.ErrorForCode(response.Topics[0].ErrorCode))
}

// expire does to partition 0 what retention does.
func (c *cluster) expire(topic string, before int64) {
	request := kmsg.NewPtrDeleteRecordsRequest()
	request.Topics = []kmsg.DeleteRecordsRequestTopic{{Topic: topic, Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Offset: before}}}}
	response, err := request.RequestWith(c.t.Context(), c.admin)
	require.NoError(c.t, err)
	require.NoError(c.t, kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode))
}

// offsets returns those of a group, by partition.
func (c *cluster) offsets(group string) map[int32]int64 {
	request := kmsg.NewPtrOffsetFetchRequest()
	request.Group = group
	offsets := map[int32]int64{}
	if response, err := request.RequestWith(c.t.Context(), c.admin); err == nil {
		for _, t := range response.Topics {
			for _, p := range t.Partitions {
				offsets[p.Partition] = p.Offset
			}
		}
	}
	return offsets
}

func numbered(topic string, partition int, numbers ...int) (records []*kgo.Record) {
	for _, n := range numbers {
		records = append(records, &kgo.Record{Topic: topic, Partition: int32(partition), Value: []byte(strconv.Itoa(n))})
	}
	return records
}

func (c *cluster) produce(records ...*kgo.Record) {
	require.NoError(c.t, c.admin.ProduceSync(c.t.Context(), records...).FirstErr())
}

func (c *cluster) put(topic string, partition int, numbers ...int) {
	c.produce(numbered(topic, partition, numbers...)...)
}

// watcher reads the committed records of a topic with the client's own consumer.
type watcher struct {
	t       testing.TB
	client  *kgo.Client
	records []*kgo.Record
}

func (c *cluster) watch(topic string) *watcher {
	return &watcher{t: c.t, client: c.client(kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMaxWait(100*time.Millisecond))}
}

// poll reports whether there are n records within some time.
func (w *watcher) poll(n int, within time.Duration) bool {
	ctx, cancel := context.WithTimeout(w.t.Context(), within)
	defer cancel()
	for len(w.records) < n && ctx.Err() == nil {
		w.records = append(w.records, w.client.PollFetches(ctx).Records()...)
	}
	return len(w.records) >= n
}

// exactly returns the records, once there are n and no more follow.
func (w *watcher) exactly(n int) []*kgo.Record {
	w.poll(n, patience)
	w.poll(n+1, 300*time.Millisecond)
	require.Equal(w.t, n, len(w.records), "committed records")
	return w.records
}

func numbersOf(records []*kgo.Record) (numbers []int) {
	for _, r := range records {
		n, _ := strconv.Atoi(string(r.Value))
		numbers = append(numbers, n)
	}
	return numbers
}

// count returns the numbers from one up to another, in steps.
func count(from, to, step int) (numbers []int) {
	for n := from; n < to; n += step {
		numbers = append(numbers, n)
	}
	return numbers
}

// decodeNumber puts n at hour n, so that the time that a test takes makes no event late.
func decodeNumber(r *kgo.Record, emit func(event.Event[int])) error {
	n, err := strconv.Atoi(string(r.Value))
	emit(event.Event[int]{Index: event.Index(n) * event.Index(time.Hour), Value: n})
	return err
}

func (c *cluster) numbers(topics ...string) kafka.Subscription[int] {
	return kafka.Subscription[int]{Client: c.options(), Topics: topics, Decode: decodeNumber}
}

// job is a pipeline that runs beside its test.
type job struct {
	*stage.Pipeline
	t    testing.TB
	over chan struct{}
	err  error

	mu  sync.Mutex
	got []int
}

// newJob takes checkpoints if it has a folder.
func newJob(t testing.TB, dir string) *job {
	j := &job{Pipeline: stage.NewPipeline(), t: t, over: make(chan struct{})}
	if dir != "" {
		j.Pipeline = stage.NewPipeline(stage.Checkpoints(dir, 100*time.Millisecond))
	}
	return j
}

func (j *job) start() *job {
	go func() {
		defer close(j.over)
		j.err = j.Run(j.t.Context())
	}()
	j.t.Cleanup(func() { <-j.over })
	return j
}

func subscribe(t testing.TB, dir string, s kafka.Subscription[int], opts ...source.Option) *job {
	j := newJob(t, dir)
	sink.Func(kafka.Subscribe(j.Pipeline, s, append(opts, source.Times())...), func(e event.Event[int]) error {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.got = append(j.got, e.Value)
		return nil
	})
	return j.start()
}

func (j *job) values() []int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.got
}

// until waits for something that must happen while the job runs.
func (j *job) until(what string, happened func() bool) {
	j.t.Helper()
	for began := time.Now(); !happened(); time.Sleep(glance) {
		select {
		case <-j.over:
			require.True(j.t, happened(), "the job ended before %s: %v", what, j.err)
		default:
			require.Less(j.t, time.Since(began), patience, "waiting for %s", what)
		}
	}
}

func (j *job) expect(want ...int) {
	j.t.Helper()
	j.until(fmt.Sprint(len(want), " events"), func() bool { return len(j.values()) >= len(want) })
	require.Equal(j.t, want, j.values())
}

func (j *job) wait() error {
	j.t.Helper()
	select {
	case <-j.over:
	case <-time.After(patience):
		require.FailNow(j.t, "the job did not end", "%+v", j.Snapshot())
	}
	return j.err
}

func (j *job) suspend() {
	j.t.Helper()
	j.Suspend()
	require.NoError(j.t, j.wait())
}

// network is a client's way to the brokers, which a test can cut or silence.
type network struct {
	mu          sync.Mutex
	down        bool
	connections []net.Conn
	silence     sync.RWMutex // locked while nothing is to arrive
}

func (n *network) option() kgo.Opt {
	return kgo.Dialer(func(ctx context.Context, kind, address string) (net.Conn, error) {
		n.mu.Lock()
		defer n.mu.Unlock()
		if n.down {
			return nil, &net.OpError{Op: "dial", Net: kind, Err: errors.New("the test's network is down")}
		}
		conn, err := new(net.Dialer).DialContext(ctx, kind, address)
		if err != nil {
			return nil, err
		}
		n.connections = append(n.connections, conn)
		return silenced{conn, n}, nil
	})
}

func (n *network) setDown(down bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.down = down; down {
		for _, conn := range n.connections {
			_ = conn.Close()
		}
		n.connections = nil
	}
}

type silenced struct {
	net.Conn
	network *network
}

func (s silenced) Read(p []byte) (int, error) {
	n, err := s.Conn.Read(p)
	s.network.silence.RLock()
	defer s.network.silence.RUnlock()
	return n, err
}
