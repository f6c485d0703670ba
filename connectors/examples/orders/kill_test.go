package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"flag"
	"io"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/braid/braid/connectors/internal/sqltest"
)

var (
	kills    = flag.Int("kills", 6, "how many times TestKills kills the program")
	restarts = flag.Int("restarts", 1, "how many times it kills each real server")
	seed     = flag.Uint64("seed", 1, "chooses the moments of the kills")
)

// The partitions of the topic.
const (
	busy, alsoBusy = 0, 1
	lagging        = 2 // gets its orders some minutes after the others
	idle           = 3 // gets some of the first minute's, and no more
	partitions     = 5 // and the last stays empty
)

// These are minutes of the orders' time, which runs far faster than the clock. Each start finds
// a backlog that is longer than the lateness, so it must merge the partitions.
const lag, lateness, backlog = 5, 10, 20

// Real processes need real time, so this test sleeps. No result depends on it.
func TestKills(t *testing.T) {
	s, database, rng := openShop(t), sqltest.New(t), mathrand.New(mathrand.NewPCG(*seed, 0))
	k := &killer{t: t, db: database.Open(t), args: []string{
		"-brokers", s.brokers, "-topic", s.topic, "-db", database.Source, "-state", t.TempDir(),
		"-every", "20ms", "-idle", "50ms", "-lateness", (lateness * time.Minute).String(),
	}}
	var servers []string
	for range *restarts {
		for _, variable := range []string{"BRAID_KAFKA_RESTART", "BRAID_POSTGRES_RESTART"} {
			if command := os.Getenv(variable); command != "" {
				servers = append(servers, command)
			}
		}
	}

	var takes time.Duration // from a start to its first new rows
	restarted := 0
	for round := range *kills {
		s.trade(backlog)
		before := k.written()
		k.start()
		began := time.Now()
		switch round % 3 {
		case 0: // while it writes
			k.await(before + 1)
			takes = time.Since(began)
			time.Sleep(time.Duration(rng.Int64N(int64(20 * time.Millisecond))))
		case 1: // about the checkpoint before that
			time.Sleep(takes - time.Duration(rng.Int64N(int64(takes/4))))
		default:
			time.Sleep(time.Duration(rng.Int64N(int64(takes))))
		}
		for ; restarted < len(servers)*(round+1) / *kills; restarted++ { // the same process must go on
			output, err := exec.Command(servers[restarted], "restart").CombinedOutput()
			require.NoError(t, err, "%s", output)
			k.await(s.rowsDue())
			s.trade(3)
			k.await(s.rowsDue())
		}
		k.stop(os.Kill)
	}
	s.close()
	want := addUp(s.sent)

	clean := sqltest.New(t)
	require.NoError(t, run(t.Context(), []string{"-brokers", s.brokers, "-topic", s.topic, "-db", clean.Source, "-state", t.TempDir(), "-until-end"}, io.Discard))
	requireTotals(t, want, clean.Open(t))

	// A live job closes its last minutes only when a later order comes.
	s.send(busy, order{ID: "next day", Customer: "early bird", Time: opening.Add(time.Duration(s.minute)*time.Minute + 24*time.Hour)})
	s.flush()
	k.start()
	k.await(len(want))
	k.stop(syscall.SIGTERM)
	requireTotals(t, want, database.Open(t))
	t.Logf("%d kills and %d restarts of servers: %d orders gave the same %d rows", *kills, restarted, len(s.sent), len(want))
}

func requireTotals(t *testing.T, want map[cell]int64, db *sql.DB) {
	rows, err := db.Query("SELECT minute, customer, cents FROM totals")
	require.NoError(t, err)
	defer func() { require.NoError(t, rows.Close()) }()
	seen := map[cell]bool{}
	for rows.Next() {
		var c cell
		var cents int64
		require.NoError(t, rows.Scan(&c.minute, &c.customer, &cents))
		c.minute = c.minute.UTC()
		require.False(t, seen[c], "%v is there twice", c)
		require.Equal(t, want[c], cents, "%v", c)
		seen[c] = true
	}
	require.NoError(t, rows.Err())
	require.Equal(t, len(want), len(seen), "rows")
}

// shop sends orders to a topic of its own, at BRAID_KAFKA or on a fake broker.
type shop struct {
	t              *testing.T
	brokers, topic string
	client         *kgo.Client
	minute         int // the next
	sent           []order
	unsent         []*kgo.Record
	delayed        []order // for the partition that lags
}

func openShop(t *testing.T) *shop {
	s := &shop{t: t, brokers: os.Getenv("BRAID_KAFKA"), topic: "orders" + rand.Text()[:10]}
	if s.brokers == "" {
		fake, err := kfake.NewCluster(kfake.GroupMinSessionTimeout(time.Second))
		require.NoError(t, err)
		t.Cleanup(fake.Close)
		// A member that dies while it joins is given up only at this timeout by the fake, and at its session's by Kafka.
		fake.ControlKey(kmsg.JoinGroup.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
			join := request.(*kmsg.JoinGroupRequest)
			join.RebalanceTimeoutMillis = 2 * join.SessionTimeoutMillis
			return nil, nil, false
		})
		s.brokers = fake.ListenAddrs()[0]
	}
	var err error
	s.client, err = kgo.NewClient(kgo.SeedBrokers(s.brokers), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.MetadataMinAge(50*time.Millisecond), kgo.UnknownTopicRetries(-1))
	require.NoError(t, err)
	t.Cleanup(s.client.Close)

	create := kmsg.NewPtrCreateTopicsRequest()
	create.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: s.topic, NumPartitions: partitions, ReplicationFactor: 1}}
	response, err := create.RequestWith(t.Context(), s.client)
	require.NoError(t, err)
	require.NoError(t, kerr.ErrorForCode(response.Topics[0].ErrorCode))
	t.Cleanup(func() {
		remove := kmsg.NewPtrDeleteTopicsRequest()
		remove.TopicNames, remove.Topics = []string{s.topic}, []kmsg.DeleteTopicsRequestTopic{{Topic: &s.topic}}
		_, err := remove.RequestWith(context.Background(), s.client)
		assert.NoError(t, err)
	})
	return s
}

// trade sends the orders of some minutes. The two copies of one go to different partitions.
func (s *shop) trade(minutes int) {
	for range minutes {
		for i, o := range madeUp(s.minute) {
			switch {
			case s.minute == 0 && i%4 == 3:
				s.send(idle, o)
			case i%3 == lagging:
				s.delayed = append(s.delayed, o)
			default:
				s.send([]int32{busy, alsoBusy}[i%3], o)
			}
		}
		s.minute++
	}
	s.catchUp(s.minute - lag)
}

func (s *shop) close() { s.catchUp(s.minute) }

// catchUp brings the partition that lags up to a minute.
func (s *shop) catchUp(minute int) {
	for len(s.delayed) > 0 && s.delayed[0].Time.Before(opening.Add(time.Duration(minute)*time.Minute)) {
		s.send(lagging, s.delayed[0])
		s.delayed = s.delayed[1:]
	}
	s.flush()
}

func (s *shop) send(partition int32, o order) {
	value, err := json.Marshal(o)
	require.NoError(s.t, err)
	s.sent, s.unsent = append(s.sent, o), append(s.unsent, &kgo.Record{Topic: s.topic, Partition: partition, Value: value})
}

func (s *shop) flush() {
	require.NoError(s.t, s.client.ProduceSync(s.t.Context(), s.unsent...).FirstErr())
	s.unsent = nil
}

// rowsDue returns the number of rows of the minutes that the orders so far must have closed.
func (s *shop) rowsDue() (rows int) {
	for minute := range s.minute - lateness - 1 {
		rows += len(addUp(madeUp(minute)))
	}
	return rows
}

// killer starts and stops the program.
type killer struct {
	t      *testing.T
	db     *sql.DB
	args   []string
	env    []string
	child  *exec.Cmd
	stderr strings.Builder
	exited chan struct{}
}

// start returns once the program is about to run its pipeline.
func (k *killer) start() {
	self, err := os.Executable()
	require.NoError(k.t, err)
	child, exited := exec.CommandContext(k.t.Context(), self, k.args...), make(chan struct{})
	k.child, k.exited, child.Stderr = child, exited, &k.stderr
	child.Env = append(os.Environ(), k.env...)
	stdout, err := child.StdoutPipe()
	require.NoError(k.t, err)
	require.NoError(k.t, child.Start())
	_, _ = bufio.NewReader(stdout).ReadString('\n') // await and stop report an early exit
	go func() {
		_, _ = io.Copy(io.Discard, stdout)
		_ = child.Wait()
		close(exited)
	}()
	k.t.Cleanup(func() { <-exited })
}

func (k *killer) stop(signal os.Signal) {
	_ = k.child.Process.Signal(signal)
	<-k.exited
	require.Empty(k.t, k.stderr.String())
	require.Equal(k.t, signal != os.Kill, k.child.ProcessState.Success(), "%v", k.child.ProcessState)
}

// written returns the rows that the records of progress count, or too few if they cannot be read now.
func (k *killer) written() (total int) {
	rows, err := k.db.Query("SELECT progress FROM braid_progress")
	if err != nil {
		return 0
	}
	defer func() { _ = rows.Close() }()
	for text := []byte(nil); rows.Next() && rows.Scan(&text) == nil; {
		var record struct{ Rows int }
		require.NoError(k.t, json.Unmarshal(text, &record))
		total += record.Rows
	}
	return total
}

func (k *killer) await(rows int) {
	for deadline := time.Now().Add(2 * time.Minute); k.written() < rows; {
		require.True(k.t, time.Now().Before(deadline), "%d of %d rows were written", k.written(), rows)
		select {
		case <-k.exited:
			require.FailNow(k.t, "the program has exited", k.stderr.String())
		case <-time.After(3 * time.Millisecond):
		}
	}
}
