//go:build unix

package main

import (
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/internal/s3test"
	"github.com/braid/braid/connectors/internal/sqltest"
)

var (
	groupKills = flag.Int("group-kills", 4, "how many processes TestAGroup kills")
	freezes    = flag.Int("freezes", 2, "how many it freezes until the group has given them up")
)

const sessionTimeout = 2 * time.Second

// tradeByCustomer sends the orders of some minutes, each customer's to one partition.
func (s *shop) tradeByCustomer(minutes int) {
	for range minutes {
		for _, o := range madeUp(s.minute) {
			s.send(int32(crc32.ChecksumIEEE([]byte(o.Customer))%partitions), o)
		}
		s.minute++
	}
	s.flush()
}

// The processes go from one to four to two, and meanwhile some are killed and some are frozen.
// Real processes need real time, so this test sleeps. No result depends on it.
func TestAGroup(t *testing.T) {
	s, database, bucket, rng := openShop(t), sqltest.New(t), s3test.New(t), rand.New(rand.NewPCG(*seed, 1))
	db := database.Open(t)
	var running []*killer
	add := func() {
		k := &killer{t: t, db: db, env: bucket.Environment(), args: []string{
			"-brokers", s.brokers, "-topic", s.topic, "-db", database.Source, "-state", "s3://" + s3test.Bucket + "/" + bucket.Folder,
			"-group", s.topic, "-session", sessionTimeout.String(), "-every", "100ms", "-idle", "1h", "-lateness", "0s",
		}}
		k.start()
		running = append(running, k)
	}
	takeOne := func() *killer {
		i := rng.IntN(len(running))
		k := running[i]
		running = slices.Delete(running, i, i+1)
		return k
	}
	// All minutes but the last have closed in every partition.
	catchUp := func() { running[0].await(len(addUp(s.sent)) - len(addUp(madeUp(s.minute-1)))) }
	trade := func(d time.Duration) {
		for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(40 * time.Millisecond) {
			s.tradeByCustomer(1)
		}
	}

	add()
	rounds, frozen := *groupKills+*freezes, 0
	for round := range rounds {
		for size := []int{1, 4, 4, 4, 2, 2}[6*round/rounds]; len(running) != size; {
			if len(running) < size {
				add()
			} else {
				takeOne().stop(syscall.SIGTERM)
			}
		}
		trade(time.Duration(rng.Int64N(int64(time.Second))) + 50*time.Millisecond)
		if rng.IntN(3) > 0 { // or else this one comes during the last one's handovers
			catchUp()
			trade(time.Duration(rng.Int64N(int64(300*time.Millisecond))) + 50*time.Millisecond)
		}
		victim := takeOne()
		if len(running) == 0 || frozen*rounds >= *freezes*(round+1) {
			victim.stop(os.Kill)
			add()
			continue
		}
		frozen++
		require.NoError(t, victim.child.Process.Signal(syscall.SIGSTOP))
		trade(sessionTimeout * 3 / 2)
		if sqltest.IsPostgres() { // the frozen one may hold SQLite's lock
			catchUp()
		}
		require.NoError(t, victim.child.Process.Signal(syscall.SIGCONT))
		running = append(running, victim)
	}
	want := addUp(s.sent)

	clean := sqltest.New(t)
	require.NoError(t, run(t.Context(), []string{"-brokers", s.brokers, "-topic", s.topic, "-db", clean.Source, "-state", t.TempDir(), "-until-end"}, io.Discard))
	requireTotals(t, want, clean.Open(t))

	for partition := range int32(partitions) {
		s.send(partition, order{ID: fmt.Sprint("next day ", partition), Customer: "early bird", Time: opening.Add(time.Duration(s.minute+1440) * time.Minute)})
	}
	s.flush()
	running[0].await(len(want))
	for _, k := range running {
		k.stop(syscall.SIGTERM)
	}
	requireTotals(t, want, db)
	t.Logf("%d kills and %d freezes: %d orders gave the same %d rows", rounds-frozen, frozen, len(s.sent), len(want))
}
