package kafka_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/braid/braid/connectors/kafka"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

var kills = flag.Int("kills", 3, "how often TestKills kills its job")

// childVariable makes the test binary a job. It has the job's name and arguments, one a line.
const childVariable = "BRAID_KAFKA_CHILD"

func child(args []string) {
	go func() { // it must not outlive its test
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	run := map[string]func([]kgo.Opt, []string) error{"digest": digestJob, "backlog": backlogJob}[args[0]]
	if err := run([]kgo.Opt{kgo.SeedBrokers(args[1])}, args[2:]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	os.Exit(0)
}

func (c *cluster) child(job string, args ...string) (*exec.Cmd, *bytes.Buffer) {
	cmd, output := exec.CommandContext(c.t.Context(), os.Args[0]), new(bytes.Buffer)
	cmd.Env = append(os.Environ(), childVariable+"="+strings.Join(append([]string{job, c.seed}, args...), "\n"))
	cmd.Stdout, cmd.Stderr = output, output
	_, err := cmd.StdinPipe()
	require.NoError(c.t, err)
	require.NoError(c.t, cmd.Start())
	return cmd, output
}

// digest depends on every number so far, and on their order.
type digest struct{ N, Sum int }

func (d *digest) add(e event.Event[int]) (digest, bool) {
	*d = digest{e.Value, (d.Sum*31 + e.Value) % 1_000_000_007}
	return *d, true
}

func (d digest) key() string    { return strconv.Itoa(d.N % 10) }
func (d digest) String() string { return fmt.Sprint(d.N, d.Sum) }

func digestJob(client []kgo.Opt, args []string) error {
	p := stage.NewPipeline(stage.Checkpoints(args[0], 20*time.Millisecond))
	numbers := kafka.Subscribe(p, kafka.Subscription[int]{Client: client, Topics: args[1:2], Decode: decodeMinute, Group: args[1]},
		source.Times(), source.IdleTimeout(time.Second))
	kafka.Publish(operators.Scan(numbers, digest{}, (*digest).add), kafka.Publication[digest]{
		Client: client, Topic: args[2],
		Encode: func(e event.Event[digest], r *kgo.Record) error {
			r.Key, r.Value = []byte(e.Value.key()), []byte(e.Value.String())
			return nil
		},
	})
	return p.Run(context.Background())
}

func decodeMinute(r *kgo.Record, emit func(event.Event[int])) error {
	n, err := strconv.Atoi(string(r.Value))
	emit(event.Event[int]{Index: event.Index(n) * event.Index(time.Minute), Value: n})
	return err
}

// feed writes the numbers from 3 on until it is stopped. Partitions 0 and 1
// get theirs at once, and partition 2 much later.
func feed(c *cluster, topic string, stop <-chan struct{}) {
	const lag = 300
	put := func(n int) {
		c.admin.Produce(context.Background(), numbered(topic, n%3, n)[0], func(_ *kgo.Record, err error) { assert.NoError(c.t, err) })
	}
	for n := 3; ; n += 3 {
		select {
		case <-time.After(10 * time.Millisecond):
		case <-stop:
			for late := max(n-lag, 3); late < n; late += 3 {
				put(late + 2)
			}
			assert.NoError(c.t, c.admin.Flush(context.Background()))
			return
		}
		put(n)
		put(n + 1)
		if n > lag {
			put(n - lag + 2)
		} else { // a repeat of its first, so that it is not idle meanwhile
			c.admin.Produce(context.Background(), numbered(topic, 2, 2)[0], nil)
		}
	}
}

// TestKills runs Kafka to Kafka with a lagging, an idle and an empty partition. It is not
// parallel, since it may restart the broker.
func TestKills(t *testing.T) {
	c, dir := newCluster(t), t.TempDir()
	from, to := c.topic(5), c.topic(3)
	c.put(from, 3, 0, 1)
	stop, fed := make(chan struct{}), make(chan struct{})
	go func() { feed(c, from, stop); close(fed) }()
	stopFeed := sync.OnceFunc(func() { close(stop); <-fed })
	defer stopFeed()
	w, restarts := c.watch(to), 0

	// run lets a job work until something has happened, and kills it.
	run := func(work func(await func(records int))) {
		cmd, output := c.child("digest", dir, from, to)
		exited := make(chan struct{})
		go func() { _ = cmd.Wait(); close(exited) }()
		kill := func() { _ = cmd.Process.Kill(); <-exited }
		defer kill()
		work(func(records int) {
			for began := time.Now(); !w.poll(records, 5*glance); {
				select {
				case <-exited:
					require.FailNow(t, "the job failed", output.String())
				default:
					require.Less(t, time.Since(began), 2*patience, "%d of %d records", len(w.records), records)
				}
			}
		})
		kill()
		require.Empty(t, output.String())
	}
	for i := range *kills {
		run(func(await func(int)) {
			if i%4 == 1 { // while it starts, and writes what the last run left
				time.Sleep(rand.N(400 * time.Millisecond))
				return
			}
			w.poll(1<<30, 300*time.Millisecond) // what the last run wrote
			await(len(w.records) + 1)
			if restart := os.Getenv("BRAID_KAFKA_RESTART"); restart != "" && c.fake == nil && i%20 == 2 {
				output, err := exec.CommandContext(t.Context(), restart, "restart").CombinedOutput()
				require.NoError(t, err, "%s", output)
				restarts++
				w.poll(1<<30, time.Second)
				await(len(w.records) + 1)
			}
			time.Sleep(rand.N(200 * time.Millisecond))
		})
	}
	stopFeed()

	// A clean run, from the input as the client's own consumer reads it.
	in := c.watch(from)
	for in.poll(1, patience); in.poll(len(in.records)+1, 500*time.Millisecond); {
	}
	want, got := map[string][]string{}, map[string][]string{}
	var d digest
	for _, n := range slices.Sorted(slices.Values(numbersOf(in.records))) {
		d.add(event.Event[int]{Value: n})
		want[d.key()] = append(want[d.key()], d.String())
	}
	run(func(await func(int)) { await(len(in.records)) })
	for _, r := range w.exactly(len(in.records)) {
		got[string(r.Key)] = append(got[string(r.Key)], string(r.Value))
	}
	require.Equal(t, want, got)
	t.Logf("%d records through %d kills and %d restarts of the broker", len(in.records), *kills, restarts)
}
