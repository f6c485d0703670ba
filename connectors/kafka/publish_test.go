package kafka_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/braid/braid/connectors/kafka"
	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func encodeNumber(e event.Event[int], r *kgo.Record) error {
	r.Key, r.Value = []byte("key"+strconv.Itoa(e.Value%50)), []byte(strconv.Itoa(e.Value))
	return nil
}

func (c *cluster) publication(topic string, more ...kgo.Opt) kafka.Publication[int] {
	return kafka.Publication[int]{Client: c.options(more...), Topic: topic, Encode: encodeNumber}
}

// publish writes the numbers below n.
func publish(t testing.TB, dir string, n int, p kafka.Publication[int]) *job {
	j := newJob(t, dir)
	kafka.Publish(source.Slice(j.Pipeline, count(0, n, 1)), p)
	return j.start()
}

// relay copies a topic.
func (c *cluster) relay(dir, from string, to kafka.Publication[int]) *job {
	j := newJob(c.t, dir)
	kafka.Publish(kafka.Subscribe(j.Pipeline, c.numbers(from)), to)
	return j.start()
}

func TestPublishWritesEachOnceInOrder(t *testing.T) {
	t.Parallel()
	const n = 140_000 // more than a transaction
	for _, dir := range []string{"", t.TempDir()} {
		c := newCluster(t)
		topic := c.topic(1)
		require.NoError(t, publish(t, dir, n, c.publication(topic)).wait())
		if dir != "" {
			require.NoError(t, publish(t, dir, n, c.publication(topic)).wait(), "a finished job")
		}
		require.Equal(t, count(0, n, 1), numbersOf(c.watch(topic).exactly(n)))
	}
}

func TestKeysGoWhereTheJavaClientPutsThem(t *testing.T) {
	t.Parallel()
	// The hashes are those of Kafka's own test of murmur2.
	hashes := map[string]int32{"21": -973932308, "foobar": -790332482, "a-little-bit-long-string": -985981536, "abc": 479470107}
	c := newCluster(t)
	topic, j := c.topic(7), newJob(t, "")
	kafka.Publish(source.Slice(j.Pipeline, []string{"21", "foobar", "a-little-bit-long-string", "abc"}), kafka.Publication[string]{
		Client: c.options(), Topic: topic,
		Encode: func(e event.Event[string], r *kgo.Record) error { r.Key = []byte(e.Value); return nil },
	})
	require.NoError(t, j.start().wait())
	for _, r := range c.watch(topic).exactly(len(hashes)) {
		require.Equal(t, hashes[string(r.Key)]&0x7fffffff%7, r.Partition, "%s", r.Key)
		require.Nil(t, r.Value, "a tombstone")
		require.Empty(t, r.Headers)
	}
}

func TestKcatAgrees(t *testing.T) {
	if _, err := exec.LookPath("kcat"); err != nil {
		t.Skip("kcat is not installed")
	}
	t.Parallel()
	c := newCluster(t)
	kcat := func(input string, args ...string) []string {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		cmd := exec.CommandContext(ctx, "kcat", append([]string{"-q", "-b", c.seed}, args...)...)
		cmd.Stdin = strings.NewReader(input)
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return slices.Sorted(strings.Lines(string(output)))
	}
	const n = 500
	ours, theirs := c.topic(5), c.topic(5)
	failing := c.publication(ours, kgo.MaxBufferedRecords(10)) // so that an aborted transaction has records
	failing.Encode = func(e event.Event[int], r *kgo.Record) error {
		if e.Value == 100 {
			return io.ErrShortWrite
		}
		return encodeNumber(e, r)
	}
	dir := t.TempDir()
	require.ErrorIs(t, publish(t, dir, n, failing).wait(), io.ErrShortWrite)
	require.NoError(t, publish(t, dir, n, c.publication(ours)).wait())
	c.watch(ours).exactly(n)

	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, "key%d:%d\n", i%50, i)
	}
	kcat(lines.String(), "-P", "-t", theirs, "-K:", "-X", "partitioner=murmur2_random")
	read := func(topic string) []string {
		return kcat("", "-C", "-e", "-t", topic, "-X", "isolation.level=read_committed", "-X", "fetch.wait.max.ms=20", "-f", `%p %k %s\n`)
	}
	got := read(ours)
	require.Len(t, got, n)
	require.Equal(t, read(theirs), got)
	require.Equal(t, count(0, n, 1), batch(t, "", c.numbers(theirs)))
}

func TestAnOutageLongerThanATransaction(t *testing.T) {
	t.Parallel()
	c, n := newCluster(t), new(network)
	topic := c.topic(1)
	p := c.publication(topic, n.option(), kgo.TransactionTimeout(time.Second), kgo.MaxBufferedRecords(100))
	var cut atomic.Bool
	p.Encode = func(e event.Event[int], r *kgo.Record) error {
		if e.Value == 1000 && !cut.Swap(true) {
			n.setDown(true)
		}
		return encodeNumber(e, r)
	}
	j := publish(t, t.TempDir(), 2000, p)
	j.until("the outage", cut.Load)
	c.put(topic, 0, -1) // which can be read once the broker has given the transaction up
	w := c.watch(topic)
	j.until("the timeout", func() bool { w.poll(len(w.records)+1, glance); return slices.Contains(numbersOf(w.records), -1) })
	n.setDown(false)
	require.NoError(t, j.wait())
	require.Equal(t, count(0, 2000, 1), slices.DeleteFunc(numbersOf(w.exactly(2001)), func(n int) bool { return n < 0 }))
}

func TestAnOutageWithoutCheckpoints(t *testing.T) {
	t.Parallel()
	c, n := newCluster(t), new(network)
	p := c.publication(c.topic(1), n.option(), kgo.MaxBufferedRecords(100))
	p.Encode = func(e event.Event[int], r *kgo.Record) error {
		if e.Value%700 == 699 {
			n.setDown(true)
			time.AfterFunc(300*time.Millisecond, func() { n.setDown(false) })
		}
		return encodeNumber(e, r)
	}
	require.NoError(t, publish(t, "", 2000, p).wait())
	require.Equal(t, count(0, 2000, 1), numbersOf(c.watch(p.Topic).exactly(2000)))
}

func TestASuspendInAnOutage(t *testing.T) {
	t.Parallel()
	c, n, dir := newCluster(t), new(network), t.TempDir()
	from, to := c.topic(1), c.topic(1)
	p, cut := c.publication(to, n.option(), kgo.MaxBufferedRecords(10)), new(atomic.Bool)
	p.Encode = func(e event.Event[int], r *kgo.Record) error {
		if e.Value == 50 {
			n.setDown(true)
			cut.Store(true)
		}
		return encodeNumber(e, r)
	}
	c.put(from, 0, count(0, 100, 1)...)
	j := c.relay(dir, from, p)
	j.until("the outage", cut.Load)
	j.suspend()
	c.relay(dir, from, c.publication(to))
	require.Equal(t, count(0, 100, 1), numbersOf(c.watch(to).exactly(100)))
}

func TestBrokersThatForgetOrDoNotSay(t *testing.T) {
	t.Parallel()
	c := newFake(t)
	from, to := c.topic(1), c.topic(1)
	j, w := c.relay(t.TempDir(), from, c.publication(to)), c.watch(to)
	faults := []kfake.Fault{
		{Keys: []kmsg.Key{kmsg.Produce}, Err: kerr.InvalidProducerIDMapping},
		{Keys: []kmsg.Key{kmsg.Produce}, Err: kerr.UnknownProducerID},
		{Keys: []kmsg.Key{kmsg.Produce}, Err: kerr.NotEnoughReplicasAfterAppend},
		{Keys: []kmsg.Key{kmsg.EndTxn}, Err: kerr.InvalidTxnState},
		{Keys: []kmsg.Key{kmsg.EndTxn}, Err: kerr.ProducerFenced},
		{Keys: []kmsg.Key{kmsg.EndTxn}, Err: kerr.RequestTimedOut},
	}
	c.put(from, 0, 0)
	for i, fault := range faults {
		j.until("a record", func() bool { return w.poll(i+1, glance) })
		hits := c.fake.Fault(fault)
		c.put(from, 0, i+1)
		j.until(fault.Err.Message, func() bool { return hits.Hits() > 0 })
	}
	require.Equal(t, count(0, len(faults)+1, 1), numbersOf(w.exactly(len(faults)+1)))
	stages := j.Snapshot()
	require.Positive(t, stages[len(stages)-1].Failures)
}

func TestProgressIsFoundBehindAbortedRecords(t *testing.T) {
	t.Parallel()
	c, dir := newCluster(t), t.TempDir()
	from, to := c.topic(1), c.topic(1)
	c.put(from, 0, 0, 1)
	j, w := c.relay(dir, from, c.publication(to)), c.watch(to)
	w.exactly(2)
	j.suspend()

	killed := c.client(kgo.TransactionalID("braid." + to))
	require.NoError(t, killed.BeginTransaction())
	junk := append(numbered(to, 0, 9), numbered("braid."+to, 0, count(0, 300, 1)...)...)
	for _, r := range junk {
		r.Key = []byte("progress")
	}
	require.NoError(t, killed.ProduceSync(t.Context(), junk...).FirstErr())
	c.put(from, 0, 2)
	j = c.relay(dir, from, c.publication(to))
	require.Equal(t, []int{0, 1, 2}, numbersOf(w.exactly(3)))
	j.suspend()

	require.ErrorContains(t, c.relay(t.TempDir(), from, c.publication(to)).wait(), "delete the topic braid."+to, "another job")
	c.remove("braid." + to)
	require.ErrorContains(t, c.relay(dir, from, c.publication(to)).wait(), "has lost")
	w.exactly(3)
}

// A broker that loses a marker leaves a transaction that no fence ends. Here another producer's stands for it.
func TestAHangingTransactionIsNamed(t *testing.T) {
	t.Parallel()
	c, dir := newCluster(t), t.TempDir()
	from, to := c.topic(1), c.topic(1)
	c.put(from, 0, 0, 1)
	j, w := c.relay(dir, from, c.publication(to)), c.watch(to)
	w.exactly(2)
	j.suspend()

	hanging, record := c.client(kgo.TransactionalID(to)), numbered("braid."+to, 0, 0)[0]
	record.Key = []byte("progress")
	require.NoError(t, hanging.BeginTransaction())
	require.NoError(t, hanging.ProduceSync(t.Context(), record).FirstErr())
	c.put(from, 0, 2)
	err := c.relay(dir, from, c.publication(to)).wait()
	require.ErrorContains(t, err, fmt.Sprintf("topic braid.%s: the transaction at offset %d is still open", to, record.Offset))
	require.ErrorContains(t, err, "find-hanging")

	require.NoError(t, hanging.EndTransaction(t.Context(), kgo.TryAbort))
	j = c.relay(dir, from, c.publication(to))
	require.Equal(t, []int{0, 1, 2}, numbersOf(w.exactly(3)))
	j.suspend()
}

func TestANewerWriterTakesOver(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	first, second, to := c.topic(1), c.topic(1), c.topic(1)
	progress := c.watch("braid." + to)
	older := c.relay(t.TempDir(), first, c.publication(to))
	older.until("its claim", func() bool { progress.client.ForceMetadataRefresh(); return progress.poll(1, 10*glance) })
	c.put(second, 0, 1)
	c.relay(t.TempDir(), second, c.publication(to))
	w := c.watch(to)
	w.exactly(1)
	c.put(first, 0, 100)
	require.ErrorIs(t, older.wait(), stage.ErrReplaced)
	c.put(second, 0, 2)
	require.Equal(t, []int{1, 2}, numbersOf(w.exactly(2)))
}

func TestBadPublications(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	encoding := func(change func(*kgo.Record) error) func(*kafka.Publication[int]) {
		return func(p *kafka.Publication[int]) {
			p.Encode = func(_ event.Event[int], r *kgo.Record) error { return change(r) }
		}
	}
	for want, change := range map[string]func(*kafka.Publication[int]){
		"needs its Encode":          func(p *kafka.Publication[int]) { p.Encode = nil },
		`topic "" must be`:          func(p *kafka.Publication[int]) { p.Topic = "" },
		"invalid record partition":  func(p *kafka.Publication[int]) { p.Client = c.options(kgo.RecordPartitioner(outOfRange)) },
		"no such customer":          encoding(func(*kgo.Record) error { return errors.New("no such customer") }),
		"a record of 2000000 bytes": encoding(func(r *kgo.Record) error { r.Value = make([]byte, 2e6); return nil }),
		`topic "a b" must be`:       encoding(func(r *kgo.Record) error { r.Topic = "a b"; return nil }),
		"topic absent does not exist": func(p *kafka.Publication[int]) {
			p.Topic, p.Name, p.Client = "absent", p.Topic, c.options(kgo.UnknownTopicRetries(1))
		},
	} {
		for _, dir := range []string{"", t.TempDir()} {
			p := c.publication(c.topic(1))
			change(&p)
			require.ErrorContains(t, publish(t, dir, 1, p).wait(), want)
		}
	}
	p := c.publication(c.topic(1))
	c.create("braid."+p.Topic, 1)
	require.ErrorContains(t, publish(t, t.TempDir(), 1, p).wait(), "set its cleanup.policy to compact")
	p.Name = "a b"
	require.ErrorContains(t, publish(t, t.TempDir(), 1, p).wait(), "the Name")
	require.ErrorContains(t, publish(t, "", 1, c.publication(p.Topic, kgo.TransactionalID("mine"))).wait(), "transactional id")
}

var outOfRange = kgo.BasicConsistentPartitioner(func(string) func(*kgo.Record, int) int {
	return func(_ *kgo.Record, n int) int { return n }
})
