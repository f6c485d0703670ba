package kafka_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/braid/braid/connectors/internal/s3test"
	"github.com/braid/braid/connectors/kafka"
	"github.com/braid/braid/connectors/s3"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

const memberVariable = "BRAID_TEST_MEMBER"

// groupMember is a process of a benchmark's group. It prints a line for each pipeline that it starts.
func groupMember(args []string) {
	m := &team{cluster: &cluster{seed: args[0]}, in: args[1], out: args[2], dir: args[3]}
	call, _ := time.ParseDuration(args[4])
	connections := make(chan struct{}, 2) // as a process has to a slow service
	g := m.group()
	g.Client, g.Every = m.options(), time.Second
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	err := kafka.RunGroup(ctx, g, func(p *stage.Pipeline) {
		s := m.numbers(m.in)
		s.Decode = func(r *kgo.Record, emit func(event.Event[int])) error {
			n, err := strconv.Atoi(string(r.Value))
			emit(event.Event[int]{Index: event.Index(n), Value: n})
			return err
		}
		numbers := kafka.Subscribe(p, s)
		if call > 0 {
			numbers = operators.MapContext(numbers, func(_ context.Context, n int) (int, error) {
				connections <- struct{}{}
				time.Sleep(call)
				<-connections
				return n, nil
			})
		}
		keyed := operators.KeyBy(numbers, func(n int) (int, float64) { return n % 100, float64(n) })
		means := operators.ApplyByKey(keyed, window.RollingMean(20))
		counts := operators.Scan(means, 0, func(n *int, _ event.Event[event.Keyed[int, float64]]) (int, bool) { *n++; return *n, *n%100 == 0 })
		m.publish(counts)
		fmt.Println("started")
	})
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// spawn starts processes, and returns them once each has begun its share of the partitions.
func (m *team) spawn(processes int, call time.Duration) (all []*exec.Cmd) {
	self, err := os.Executable()
	require.NoError(m.t, err)
	var outputs []*bufio.Scanner
	for range processes {
		child := exec.Command(self)
		child.Env = append(os.Environ(), memberVariable+"="+strings.Join([]string{m.seed, m.in, m.out, m.dir, call.String()}, "\n"))
		child.Stderr = os.Stderr
		stdout, err := child.StdoutPipe()
		require.NoError(m.t, err)
		require.NoError(m.t, child.Start())
		all, outputs = append(all, child), append(outputs, bufio.NewScanner(stdout))
	}
	for _, output := range outputs {
		for range m.partitions / processes {
			require.True(m.t, output.Scan())
		}
	}
	time.Sleep(3 * time.Second) // for the last handovers
	return all
}

func (m *team) dismiss(all []*exec.Cmd) {
	for _, child := range all {
		require.NoError(m.t, child.Process.Signal(syscall.SIGTERM))
	}
	for _, child := range all {
		require.NoError(m.t, child.Wait())
	}
}

// Each process can have two calls of 5 ms under way.
func BenchmarkGroupScaling(b *testing.B) {
	const partitions, each = 8, 2000
	for b.Loop() {
		var took [2]time.Duration
		for i, processes := range []int{1, 4} {
			m := newTeam(b, partitions)
			all, out := m.spawn(processes, 5*time.Millisecond), m.watch(m.out)
			began := time.Now()
			m.send(each)
			require.True(b, out.poll(partitions*each/100, 90*time.Second))
			took[i] = time.Since(began)
			m.dismiss(all)
		}
		b.ReportMetric(took[0].Seconds(), "s-on-one")
		b.ReportMetric(took[0].Seconds()/took[1].Seconds(), "x-on-four")
	}
}

// The process is given no records, and then a backlog of 100,000 in each partition.
func BenchmarkGroupMemory(b *testing.B) {
	const partitions, each = 64, 100_000
	for b.Loop() {
		m := newTeam(b, partitions)
		all := m.spawn(1, 0)
		b.ReportMetric(peakMiB(b, all[0]), "MiB-idle")
		m.dismiss(all)
		for range 100 {
			m.send(each / 100)
		}
		out := m.watch(m.out)
		all = m.spawn(1, 0)
		require.True(b, out.poll(partitions*each/100, 90*time.Second))
		b.ReportMetric(peakMiB(b, all[0]), "MiB-with-backlog")
		m.dismiss(all)
	}
}

func peakMiB(b *testing.B, child *exec.Cmd) float64 {
	status, err := os.ReadFile(fmt.Sprint("/proc/", child.Process.Pid, "/status"))
	if err != nil {
		b.Skip("this system does not tell a process's peak memory")
	}
	kib, err := strconv.ParseFloat(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(string(status))[1], 64)
	require.NoError(b, err)
	return kib / 1024
}

// A partition with 100,000 rolling means goes back and forth between two members, through S3. Each checkpoint of its
// history changed a twentieth of the keys.
func BenchmarkGroupHandover(b *testing.B) {
	for b.Loop() {
		short, long := newHandover(b, 400), newHandover(b, 4000)
		var totals, loads [2][]time.Duration
		for range 7 {
			for i, h := range []*handover{short, long} {
				total, load := h.once()
				totals[i], loads[i] = append(totals[i], total), append(loads[i], load)
			}
		}
		median := func(all []time.Duration) float64 { return slices.Sorted(slices.Values(all))[len(all)/2].Seconds() }
		b.ReportMetric(1000*median(totals[0]), "ms-in-all")
		b.ReportMetric(1000*median(loads[0]), "ms-to-load")
		b.ReportMetric(median(totals[1])/median(totals[0]), "x-in-all-after-10x")
		b.ReportMetric(median(loads[1])/median(loads[0]), "x-to-load-after-10x")
		short.owner.leave()
		long.owner.leave()
	}
}

type handover struct {
	*team
	g     kafka.Group
	owner *process
	wired atomic.Pointer[time.Time]
	seen  chan struct{} // gets each record's last event
}

const handoverKeys, keysInARecord = 100_000, 5000

func newHandover(b *testing.B, checkpoints int) *handover {
	h, at := &handover{team: newTeam(b, 1), seen: make(chan struct{}, 1)}, s3test.New(b)
	h.g = h.group()
	h.g.Client, h.g.Store, h.g.Every = h.options(), s3.Store(at.Client(b), s3test.Bucket, at.Folder), 10*time.Second
	h.owner = join(b, h.g, h.wire)
	for range checkpoints {
		h.send(1)
		<-h.seen
		require.NoError(b, h.owner.pipelines[0].Checkpoint(b.Context()))
	}
	return h
}

func (h *handover) wire(p *stage.Pipeline) {
	s := h.numbers(h.in)
	s.Decode = func(r *kgo.Record, emit func(event.Event[int])) error {
		for i := range int64(keysInARecord) {
			n := r.Offset*keysInARecord + i
			emit(event.Event[int]{Index: event.Index(n), Value: int(n * 7919 % handoverKeys)})
		}
		return nil
	}
	keyed := operators.KeyBy(kafka.Subscribe(p, s), func(key int) (string, float64) { return "customer-" + strconv.Itoa(key), float64(key) })
	sink.Func(operators.ApplyByKey(keyed, window.RollingMean(20)), func(e event.Event[event.Keyed[string, float64]]) error {
		if (e.Index+1)%keysInARecord == 0 {
			h.seen <- struct{}{}
		}
		return nil
	})
	h.wired.Store(new(time.Now()))
}

// once returns the time from the owner's SIGTERM to the next one's first result, and the part of it after the assignment.
func (h *handover) once() (total, load time.Duration) {
	next := join(h.t, h.g, h.wire)
	time.Sleep(1500 * time.Millisecond) // for it to join
	began := time.Now()
	h.owner.leave()
	h.send(1)
	<-h.seen
	h.owner = next
	return time.Since(began), time.Since(*h.wired.Load())
}
