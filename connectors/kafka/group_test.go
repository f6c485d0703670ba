package kafka_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/braid/braid/connectors/kafka"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// team is a job that adds up the numbers of each partition, and publishes each sum.
type team struct {
	*cluster
	in, out, dir string
	partitions   int
	next         int   // the number to send
	sums, want   []int // by partition; of all
}

func newTeam(t testing.TB, partitions int) *team {
	c := newCluster(t)
	m := &team{cluster: c, in: c.topic(partitions), out: c.topic(1), dir: t.TempDir(), partitions: partitions, sums: make([]int, partitions)}
	t.Cleanup(func() {
		for i := range partitions {
			c.remove(fmt.Sprint("braid.", m.out, ".", i))
		}
	})
	return m
}

func (m *team) group(opts ...kgo.Opt) kafka.Group {
	opts = append(opts, kgo.SessionTimeout(2*time.Second), kgo.HeartbeatInterval(100*time.Millisecond))
	return kafka.Group{Client: m.options(opts...), Name: m.in, Topics: []string{m.in}, Store: stage.Folder(m.dir), Every: 100 * time.Millisecond}
}

// send puts so many numbers in each partition.
func (m *team) send(each int) {
	var records []*kgo.Record
	for range each * m.partitions {
		partition := m.next % m.partitions
		m.sums[partition] += m.next
		records, m.want = append(records, numbered(m.in, partition, m.next)...), append(m.want, m.sums[partition])
		m.next++
	}
	m.produce(records...)
}

func (m *team) wire(p *stage.Pipeline) {
	m.publish(operators.Scan(m.read(p), 0, func(sum *int, e event.Event[int]) (int, bool) { *sum += e.Value; return *sum, true }))
}

func (m *team) read(p *stage.Pipeline) stage.Stream[int] { return kafka.Subscribe(p, m.numbers(m.in)) }

func (m *team) publish(s stage.Stream[int]) {
	kafka.Publish(s, kafka.Publication[int]{Client: m.options(), Topic: m.out, Encode: func(e event.Event[int], r *kgo.Record) error {
		r.Value = []byte(strconv.Itoa(e.Value))
		return nil
	}})
}

// check waits until each sum has been published, once.
func (m *team) check() {
	m.t.Helper()
	got := numbersOf(m.watch(m.out).exactly(len(m.want)))
	require.Equal(m.t, slices.Sorted(slices.Values(m.want)), slices.Sorted(slices.Values(got)))
}

// process is a call of RunGroup beside its test.
type process struct {
	t      testing.TB
	cancel context.CancelFunc
	over   chan struct{}
	err    error

	mu        sync.Mutex
	starts    int
	pipelines map[int]*stage.Pipeline
}

func join(t testing.TB, g kafka.Group, wire func(*stage.Pipeline)) *process {
	ctx, cancel := context.WithCancel(t.Context())
	r := &process{t: t, cancel: cancel, over: make(chan struct{}), pipelines: map[int]*stage.Pipeline{}}
	go func() {
		defer close(r.over)
		r.err = kafka.RunGroup(ctx, g, func(p *stage.Pipeline) {
			wire(p)
			number, _ := p.Partition()
			r.mu.Lock()
			defer r.mu.Unlock()
			r.starts, r.pipelines[number] = r.starts+1, p
		})
	}()
	t.Cleanup(func() { <-r.over })
	return r
}

// running returns how many pipelines run, and how many were ever started.
func (r *process) running() (now, ever int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range r.pipelines {
		if state := p.Snapshot()[0].State; state != stage.NotStarted && state != stage.Finished {
			now++
		}
	}
	return now, r.starts
}

func (r *process) await(partitions int) {
	r.t.Helper()
	for began := time.Now(); ; time.Sleep(glance) {
		if now, _ := r.running(); now == partitions {
			return
		}
		select {
		case <-r.over:
			require.FailNow(r.t, "it has left the group", "%v", r.err)
		default:
			require.Less(r.t, time.Since(began), patience, "waiting for %d partitions", partitions)
		}
	}
}

func (r *process) wait() error {
	r.t.Helper()
	select {
	case <-r.over:
	case <-time.After(patience):
		require.FailNow(r.t, "it has not left the group")
	}
	return r.err
}

func (r *process) leave() {
	r.t.Helper()
	r.cancel()
	require.NoError(r.t, r.wait())
}

func TestPartitionsMoveWithTheirState(t *testing.T) {
	t.Parallel()
	m := newTeam(t, 6)
	var calls atomic.Int64
	wire := func(p *stage.Pipeline) {
		m.wire(p)
		sink.Func(m.read(p), func(event.Event[int]) error { calls.Add(1); return nil })
	}
	m.send(2000)
	first := join(t, m.group(), wire)
	first.await(6)
	second := join(t, m.group(), wire)
	m.send(2000)
	second.await(3)
	m.send(2000)
	m.check()
	_, starts := first.running()
	assert.Equal(t, 6, starts, "those that stay are not disturbed")

	first.leave()
	m.send(2000)
	m.check()
	_, starts = second.running()
	assert.Equal(t, 6, starts)
	assert.EqualValues(t, m.next, calls.Load(), "a handover repeats nothing")
	require.Eventually(t, func() bool {
		return slices.Equal(slices.Repeat([]int64{8000}, 6), slices.Collect(maps.Values(m.offsets(m.in))))
	}, patience, glance, "the group shows its lag")
	second.leave()
}

// gate is a store whose requests wait while it is shut.
type gate struct {
	stage.Store
	shut   sync.RWMutex
	heads  atomic.Int64 // the writes that replaced a file
	broken atomic.Bool
}

var errUnreachable = errors.New("no route to the store")

func (g *gate) pass() error {
	g.shut.RLock()
	defer g.shut.RUnlock()
	if g.broken.Load() {
		return errUnreachable
	}
	return nil
}

func (g *gate) Get(ctx context.Context, name string) ([]byte, string, error) {
	if err := g.pass(); err != nil {
		return nil, "", err
	}
	return g.Store.Get(ctx, name)
}

func (g *gate) Put(ctx context.Context, name string, data []byte, version string) (string, error) {
	if err := g.pass(); err != nil {
		return "", err
	}
	written, err := g.Store.Put(context.WithoutCancel(ctx), name, data, version)
	if err == nil && version != "" {
		g.heads.Add(1)
	}
	return written, err
}

// The process hears nothing of the group again, so it goes on believing that it owns the partitions.
func TestAProcessThatWakesUpWritesNothing(t *testing.T) {
	for _, moment := range []string{"while it runs", "before it has taken over"} {
		t.Run(moment, func(t *testing.T) {
			t.Parallel()
			m, way := newTeam(t, 2), new(network)
			m.send(1000)
			g := m.group(way.option())
			store := &gate{Store: g.Store}
			g.Store = store
			freeze := sync.OnceFunc(func() { way.silence.Lock(); store.shut.Lock() })
			wired := make(chan struct{}, 10)
			former := join(t, g, func(p *stage.Pipeline) {
				if moment == "before it has taken over" {
					freeze()
				}
				m.wire(p)
				wired <- struct{}{}
			})
			select {
			case <-wired:
			case <-former.over:
				require.NoError(t, former.err)
			}
			if moment == "while it runs" {
				m.check()
			}
			freeze()
			m.send(1000)
			next := join(t, m.group(), m.wire)
			m.check()

			heads := store.heads.Load()
			store.shut.Unlock()
			m.send(3000)
			m.check()
			assert.Equal(t, heads, store.heads.Load())
			_, starts := next.running()
			assert.Equal(t, 2, starts, "the owner was not disturbed")

			way.silence.Unlock() // it joins again, and gets its share
			next.await(1)
			m.send(1000)
			m.check()
			former.leave()
			next.leave()
		})
	}
}

func TestARollingDeploy(t *testing.T) {
	t.Parallel()
	type one struct{ Sum, Unused int }
	type two struct{ Sum int } // twice the sum
	m := newTeam(t, 4)
	v1 := func(p *stage.Pipeline) {
		m.publish(operators.Scan(m.read(p), one{}, func(s *one, e event.Event[int]) (int, bool) { s.Sum += e.Value; return s.Sum, true }))
	}
	v2 := func(p *stage.Pipeline) {
		doubled := operators.Scan(m.read(p), two{}, func(s *two, e event.Event[int]) (int, bool) { s.Sum += 2 * e.Value; return s.Sum, true })
		m.publish(operators.Map(doubled, func(n int) int { return n / 2 }))
	}
	upgraded := m.group()
	upgraded.Options = []stage.Option{stage.AllowChanges(), stage.Convert(func(old one) (two, error) { return two{2 * old.Sum}, nil })}

	m.send(500)
	old := join(t, m.group(), v1)
	m.check()
	fresh := join(t, upgraded, v2)
	fresh.await(2)
	m.send(500)
	m.check()

	fresh.leave() // so the old one is handed the newer state
	assert.Regexp(t, `partition \d: .*a newer program wrote it`, old.wait())
	m.send(500)
	fresh = join(t, upgraded, v2)
	m.check()
	fresh.leave()
}

func TestPartitionsOfOneNumberMeet(t *testing.T) {
	t.Parallel()
	m := newTeam(t, 3)
	other, table := m.topic(3), m.topic(2)
	m.put(table, 0, 1000)
	m.put(table, 1, 2000)
	for i := range 3 {
		m.put(m.in, i, i)
		m.put(other, i, 10*i)
		m.want = append(m.want, 11*i+3000)
	}
	g := m.group()
	g.Topics = append(g.Topics, other)
	wire := func(p *stage.Pipeline) {
		own, all := m.numbers(m.in, other), m.numbers(table)
		own.UntilEnd, all.UntilEnd, all.Whole = true, true, true
		merged := operators.Merge(kafka.Subscribe(p, own), kafka.Subscribe(p, all))
		m.publish(operators.Scan(merged, 0, func(sum *int, e event.Event[event.Tagged[int]]) (int, bool) {
			*sum += e.Value.Value
			return *sum, e.Value.Value == 2000
		}))
	}
	first := join(t, g, wire)
	reversed := m.group()
	reversed.Topics = []string{other, m.in}
	second := join(t, reversed, wire)
	m.check()
	first.leave()
	second.leave()
}

func TestMorePartitionsStopTheJob(t *testing.T) {
	t.Parallel()
	m := newTeam(t, 2)
	m.send(100)
	r := join(t, m.group(), m.wire)
	m.check()
	m.grow(m.in, 3)
	want := "topic " + m.in + " has 3 partitions, but the job has 2"
	assert.ErrorContains(t, r.wait(), want)
	assert.ErrorContains(t, join(t, m.group(), m.wire).wait(), want)
	assert.NoDirExists(t, filepath.Join(m.dir, "partition-2"))
	saved, err := stage.Inspect(t.Context(), stage.Folder(filepath.Join(m.dir, "partition-1")))
	require.NoError(t, err)
	assert.Contains(t, saved.Stages[0].Position, "/1 at 100")
}

func TestAStoreThatIsAwayLosesNothing(t *testing.T) {
	t.Parallel()
	m := newTeam(t, 2)
	g := m.group()
	store := &gate{Store: g.Store}
	g.Store = store
	m.send(100)
	r := join(t, g, m.wire)
	m.check()
	store.broken.Store(true)
	m.send(100)
	assert.Regexp(t, `partition \d: its pipeline has failed 3 times in a row: the checkpoint store .*partition-\d: no route`, r.wait())
	assert.ErrorIs(t, join(t, g, m.wire).wait(), errUnreachable)
	store.broken.Store(false)
	r = join(t, g, m.wire)
	m.check()
	r.leave()
}

func TestAPartitionThatKeepsFailing(t *testing.T) {
	t.Parallel()
	m, errPoison := newTeam(t, 3), errors.New("poison")
	var mended atomic.Bool
	wire := func(p *stage.Pipeline) {
		m.wire(p)
		sink.Func(m.read(p), func(e event.Event[int]) error {
			if e.Value == 301 && !mended.Load() {
				return errPoison
			}
			return nil
		})
	}
	m.send(200)
	err := join(t, m.group(), wire).wait()
	assert.ErrorIs(t, err, errPoison)
	assert.ErrorContains(t, err, "partition 1: its pipeline has failed 3 times in a row")

	g, failures := m.group(), 0
	g.Failed = func(partition int, err error) error {
		assert.Equal(t, 1, partition)
		assert.ErrorIs(t, err, errPoison)
		failures++
		mended.Store(failures == 4)
		return nil
	}
	r := join(t, g, wire)
	m.check()
	r.leave()
	_, starts := r.running()
	assert.Equal(t, 3+4, starts, "the others ran on")
}

func TestGroupsThatAreRefused(t *testing.T) {
	t.Parallel()
	m := newTeam(t, 2)
	alike, unlike := m.topic(2), m.topic(3)
	refusal := func(change func(*kafka.Group)) error {
		g := m.group()
		change(&g)
		return join(t, g, m.wire).wait()
	}
	assert.ErrorContains(t, refusal(func(g *kafka.Group) { g.Store = nil }), "it needs a Name, Topics, a Store")
	assert.ErrorContains(t, refusal(func(g *kafka.Group) { g.Topics = []string{"absent"} }), "topic absent does not exist")
	assert.ErrorContains(t, refusal(func(g *kafka.Group) { g.Client = append(g.Client, kgo.ServerSideBalancer()) }), "classic protocol")
	assert.ErrorContains(t, refusal(func(g *kafka.Group) { g.Topics = []string{m.in, unlike} }), m.in+" has 2 partitions and topic "+unlike+" has 3")
	entries, err := os.ReadDir(m.dir)
	require.NoError(t, err)
	assert.Empty(t, entries)

	err = join(t, m.group(), func(p *stage.Pipeline) { sink.Discard(kafka.Subscribe(p, m.numbers(unlike))) }).wait()
	assert.ErrorContains(t, err, unlike+" has 3 partitions, but the job has 2")
	assert.ErrorContains(t, join(t, m.group(), func(*stage.Pipeline) { panic("typo") }).wait(), "panic while wiring: typo")
	assert.ErrorContains(t, refusal(func(g *kafka.Group) { g.Name = "other" }), "its store is that of the group")
	assert.ErrorContains(t, refusal(func(g *kafka.Group) { g.Topics = []string{alike} }), "which is not among its Topics")
	assert.ErrorContains(t, refusal(func(g *kafka.Group) { g.Client = append(g.Client, kgo.SessionTimeout(200*time.Millisecond)) }), "INVALID_SESSION_TIMEOUT")
}

// The recipe for another key. The second job's partitions get records from all of the first one's, which need not keep pace.
func TestGroupingByAnotherKey(t *testing.T) {
	const each = 300
	for lateness, want := range map[time.Duration]string{2 * each * time.Hour: "", time.Hour: "Lateness"} {
		t.Run(lateness.String(), func(t *testing.T) {
			t.Parallel()
			m := newTeam(t, 2)
			byRemainder := m.topic(3)
			t.Cleanup(func() { m.remove("braid."+byRemainder+".0", "braid."+byRemainder+".1") })
			first := join(t, m.group(), func(p *stage.Pipeline) {
				rekey(m.read(p), m.options(), byRemainder, func(n int) string { return strconv.Itoa(n % 5) })
			})
			m.put(m.in, 0, count(0, 2*each, 2)...)
			m.watch(byRemainder).exactly(each) // partition 1 lags by the whole of that
			m.put(m.in, 1, count(1, 2*each, 2)...)
			m.watch(byRemainder).exactly(2 * each)
			first.leave()

			g := m.group()
			g.Name, g.Topics, g.Store = byRemainder, []string{byRemainder}, stage.Folder(t.TempDir())
			second := join(t, g, func(p *stage.Pipeline) {
				s := m.numbers(byRemainder)
				s.UntilEnd = true
				keyed := operators.KeyBy(kafka.Subscribe(p, s, source.Times(), source.Lateness(lateness)), func(n int) (int, int) { return n % 5, n })
				steps := operators.ScanByKey(keyed, nil, func(last *int, e event.Event[int]) (int, bool) {
					step := e.Value - *last
					*last = e.Value
					return step, e.Value >= 5
				})
				m.publish(operators.Map(steps, func(k event.Keyed[int, int]) int { return k.Value }))
			})
			t.Cleanup(func() { m.remove("braid." + m.out + ".2") })
			if want != "" {
				assert.ErrorContains(t, second.wait(), want)
				return
			}
			m.want = slices.Repeat([]int{5}, 2*each-5) // so each key's numbers were together, and in order
			m.check()
			second.leave()
		})
	}
}

func rekey[T any](s stage.Stream[T], client []kgo.Opt, topic string, key func(T) string) {
	kafka.Publish(s, kafka.Publication[T]{
		Client: client, Topic: topic,
		Encode: func(e event.Event[T], r *kgo.Record) (err error) {
			r.Key = []byte(key(e.Value))
			r.Value, err = json.Marshal(e.Value) // which must hold the event's time
			return err
		},
	})
}

// A monitor must not raise an alarm at each rebalance.
func TestARevokedPartitionHasNotFailed(t *testing.T) {
	t.Parallel()
	m := newTeam(t, 4)
	var ended, failed atomic.Int64
	wire := func(p *stage.Pipeline) {
		m.wire(p)
		p.AfterRun(func(hasFailed bool) {
			if ended.Add(1); hasFailed {
				failed.Add(1)
			}
		})
	}
	first := join(t, m.group(), wire)
	first.await(4)
	second := join(t, m.group(), wire)
	second.await(2)
	first.leave()
	second.leave() // while it is being given the other two
	require.GreaterOrEqual(t, ended.Load(), int64(6))
	require.Zero(t, failed.Load())
}
