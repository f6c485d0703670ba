package kafka_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/braid/braid/connectors/internal/versus"
	"github.com/braid/braid/connectors/kafka"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

type trade struct {
	At     int64
	Symbol string
	Price  float64
	Size   int
}

func tradeAt(i int) trade {
	return trade{int64(i), "SYM" + strconv.Itoa(i%500), 100 + float64(i*7919%10000)/100, i * 31 % 1000}
}

func encodeTrade(e event.Event[trade], r *kgo.Record) (err error) {
	r.Key = []byte(e.Value.Symbol)
	r.Value, err = json.Marshal(e.Value)
	return err
}

func decodeTrade(r *kgo.Record, emit func(event.Event[trade])) error {
	var t trade
	err := json.Unmarshal(r.Value, &t)
	emit(event.Event[trade]{Index: event.Index(t.At), Value: t})
	return err
}

// decodeOffset costs next to nothing, so what is left is the connector's own work.
func decodeOffset(r *kgo.Record, emit func(event.Event[trade])) error {
	emit(event.Event[trade]{Index: event.Index(r.Offset), Value: trade{Size: len(r.Value)}})
	return nil
}

// trades makes a topic of n, in batches of at most the Java client's default size.
func (c *cluster) trades(n, partitions int, pick func() int) string {
	topic := c.topic(partitions)
	producer := c.client(kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchMaxBytes(16<<10))
	check := func(_ *kgo.Record, err error) { assert.NoError(c.t, err) }
	for i := range n {
		r := &kgo.Record{Topic: topic, Partition: int32(pick())}
		check(r, encodeTrade(event.Event[trade]{Value: tradeAt(i)}, r))
		producer.Produce(context.Background(), r, check)
	}
	require.NoError(c.t, producer.Flush(c.t.Context()))
	return topic
}

func readTrades(client []kgo.Opt, topic string, decode func(*kgo.Record, func(event.Event[trade])) error) (n int, err error) {
	p := stage.NewPipeline()
	trades := kafka.Subscribe(p, kafka.Subscription[trade]{Client: client, Topics: []string{topic}, Decode: decode, UntilEnd: true})
	sink.Func(trades, func(event.Event[trade]) error { n++; return nil })
	err = p.Run(context.Background())
	return n, err
}

// The bare consumer decodes, but does not put the partitions in order.
func BenchmarkSubscribe(b *testing.B) {
	const n, partitions = 1_000_000, 8
	c := newCluster(b)
	topic := c.trades(n, partitions, func() int { return rand.N(partitions) })
	for i, decode := range []func(*kgo.Record, func(event.Event[trade])) error{decodeTrade, decodeOffset} {
		versus.Run(b, []string{"JSON", "NoDecoding"}[i], n, func(b *testing.B) {
			client, err := kgo.NewClient(c.options(kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMaxWait(10*time.Millisecond))...)
			require.NoError(b, err)
			defer client.Close()
			got := 0
			emit := func(event.Event[trade]) { got++ }
			for got < n && err == nil {
				fetches := client.PollFetches(b.Context())
				err = fetches.Err()
				fetches.EachRecord(func(r *kgo.Record) {
					if failure := decode(r, emit); failure != nil {
						err = failure
					}
				})
			}
			require.NoError(b, err)
		}, func(b *testing.B) {
			got, err := readTrades(c.options(), topic, decode)
			require.NoError(b, err)
			require.Equal(b, n, got)
		})
	}
}

// The bare producer is idempotent, with no transaction and no checkpoint.
func BenchmarkPublish(b *testing.B) {
	const n = 1_000_000
	c, trades := newCluster(b), make([]trade, n)
	for i := range trades {
		trades[i] = tradeAt(i)
	}
	topic := c.topic(8)
	bare := func(b *testing.B) {
		client, err := kgo.NewClient(c.options()...)
		require.NoError(b, err)
		defer client.Close()
		check := func(_ *kgo.Record, err error) {
			if err != nil {
				b.Error(err)
			}
		}
		for _, t := range trades {
			r := &kgo.Record{Topic: topic}
			check(r, encodeTrade(event.Event[trade]{Value: t}, r))
			client.Produce(context.Background(), r, check)
		}
		require.NoError(b, client.Flush(b.Context()))
	}
	braid := func(b *testing.B, name string, opts ...stage.Option) {
		p := stage.NewPipeline(opts...)
		kafka.Publish(source.Slice(p, trades), kafka.Publication[trade]{Client: c.options(), Topic: topic, Name: name, Encode: encodeTrade})
		require.NoError(b, p.Run(b.Context()))
	}
	versus.Run(b, "Plain", n, bare, func(b *testing.B) { braid(b, "") })
	jobs := 0
	versus.Run(b, "Checkpoints", n, bare, func(b *testing.B) {
		jobs++
		name := fmt.Sprint(topic, jobs)
		b.Cleanup(func() { c.remove("braid." + name) })
		braid(b, name, stage.Checkpoints(b.TempDir(), time.Second))
	})
}

// The backlog is read by a process of its own, so that the brokers' memory does not count.
// Partition k of 64 gets a share of the records that goes with 1/(k+1). A peak grows with the
// number of garbage collections that it is taken over, so compare ten runs of the small backlog
// with one of the large.
func BenchmarkMemoryOfABacklog(b *testing.B) {
	if _, err := os.Stat("/proc/self/status"); err != nil {
		b.Skip("it needs Linux")
	}
	for _, n := range []int{1_000_000, 10_000_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			c, skew := newCluster(b), rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.01, 1, 63)
			topic, peak := c.trades(n, 64, func() int { return int(skew.Uint64()) }), 0
			for b.Loop() {
				cmd, output := c.child("backlog", topic)
				require.NoError(b, cmd.Wait(), output)
				var got, kilobytes int
				_, err := fmt.Sscan(output.String(), &got, &kilobytes)
				require.NoError(b, err)
				require.Equal(b, n, got)
				peak = max(peak, kilobytes)
			}
			b.ReportMetric(float64(peak)/1024, "peak-MiB")
		})
	}
}

func backlogJob(client []kgo.Opt, args []string) error {
	n, err := readTrades(client, args[0], decodeTrade)
	if err != nil {
		return err
	}
	status, err := os.ReadFile("/proc/self/status")
	fmt.Println(n, strings.TrimPrefix(regexp.MustCompile(`VmHWM:\s*\d+`).FindString(string(status)), "VmHWM:"))
	return err
}
