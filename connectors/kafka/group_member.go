package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/braid/braid/stage"
)

// member is a process's part in a [Group]. One client is the group's member, and fetches nothing.
// It says which partitions to run, and each of those has a worker.
type member struct {
	Group
	plan   plan
	wire   func(*stage.Pipeline)
	client *kgo.Client   // for requests; it is not the one in the group
	grace  time.Duration // for a suspend

	session atomic.Pointer[session]
	quit    context.CancelFunc

	mu      sync.Mutex // guards the fields below
	workers map[int32]*worker
	leaving bool
	err     error
}

// session is the member's identity when it was last told its partitions.
type session struct {
	id         string
	generation int32
}

// memberKey is that of the member in the context of its pipelines.
type memberKey struct{}

func runMember(ctx context.Context, g Group, wire func(*stage.Pipeline)) (err error) {
	m := &member{Group: g, wire: wire, workers: map[int32]*worker{}}
	if m.client, err = newClient(g.Client); err != nil {
		return err
	}
	defer m.client.Close()
	if serverSide, _ := m.client.OptValue(kgo.ServerSideBalancer).(bool); serverSide {
		return errors.New("the Client options cannot have kgo.ServerSideBalancer: the group uses the classic protocol")
	}
	timeout, _ := m.client.OptValue(kgo.RebalanceTimeout).(time.Duration)
	m.grace = timeout / 2
	if m.plan, err = agree(ctx, m.client, &m.Group); ctx.Err() != nil {
		return nil
	} else if err != nil {
		return err
	}

	ctx, m.quit = context.WithCancel(ctx)
	defer m.quit()
	joined, err := m.join(context.WithValue(context.WithoutCancel(ctx), memberKey{}, m))
	if err != nil {
		return err
	}
	for ctx.Err() == nil {
		joined.PollFetches(ctx).EachError(func(_ string, _ int32, err error) {
			if _, ofGroup := errors.AsType[*kgo.ErrGroupSession](err); ofGroup && !passes(err) && !isRebalance(err) {
				m.fail(err)
			}
		})
	}
	m.leave(joined)
	return m.err
}

// isRebalance reports whether an error only means that the member must join again.
func isRebalance(err error) bool {
	return errors.Is(err, kerr.UnknownMemberID) || errors.Is(err, kerr.IllegalGeneration) || errors.Is(err, kerr.RebalanceInProgress)
}

// join makes the client that is in the group. The pipelines get their contexts from ctx.
func (m *member) join(ctx context.Context) (*kgo.Client, error) {
	return kgo.NewClient(withDefaults(m.Client,
		kgo.ConsumerGroup(m.Name), kgo.ConsumeTopics(m.plan.Topic), kgo.Balancers(kgo.CooperativeStickyBalancer()), kgo.DisableAutoCommit(),
		kgo.AdjustFetchOffsetsFn(func(context.Context, map[string]map[int32]kgo.Offset) (map[string]map[int32]kgo.Offset, error) {
			return nil, nil
		}),
		kgo.OnPartitionsAssigned(func(_ context.Context, joined *kgo.Client, added map[string][]int32) {
			id, generation := joined.GroupMetadata()
			m.session.Store(&session{id, generation})
			m.start(ctx, added[m.plan.Topic])
		}),
		kgo.OnPartitionsRevoked(func(_ context.Context, _ *kgo.Client, revoked map[string][]int32) {
			m.stop(revoked[m.plan.Topic], (*worker).suspend)
		}),
		kgo.OnPartitionsLost(func(_ context.Context, _ *kgo.Client, lost map[string][]int32) {
			m.stop(lost[m.plan.Topic], (*worker).abandon)
		}),
	)...)
}

func (m *member) start(ctx context.Context, partitions []int32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, number := range partitions {
		if !m.leaving && m.workers[number] == nil {
			m.workers[number] = startWorker(ctx, m, int(number))
		}
	}
}

// stop ends the workers of some partitions in one way, all at once, and waits for them.
func (m *member) stop(partitions []int32, end func(*worker)) {
	var ending sync.WaitGroup
	m.mu.Lock()
	for _, number := range partitions {
		if w := m.workers[number]; w != nil {
			ending.Go(func() { end(w) })
		}
	}
	m.mu.Unlock()
	ending.Wait()

	m.mu.Lock()
	defer m.mu.Unlock()
	for _, number := range partitions {
		delete(m.workers, number)
	}
}

// leave saves every partition, and then lets the group give them to others.
func (m *member) leave(joined *kgo.Client) {
	m.mu.Lock()
	m.leaving = true
	all := slices.Collect(maps.Keys(m.workers))
	m.mu.Unlock()
	m.stop(all, (*worker).suspend)
	joined.Close()
}

// fail makes the member leave with an error. Only the first is kept, as partitions tend to fail alike.
func (m *member) fail(err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err == nil {
		m.err = err
	}
	m.quit()
}

func (m *member) isLeaving() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.leaving
}

// confirm waits until the group's coordinator says that the member's partitions are still its own.
// They are while a rebalance is being prepared too, as the next one comes before any can move.
func (m *member) confirm(ctx context.Context) error {
	for failures := 0; ; failures++ {
		s, request := m.session.Load(), kmsg.NewPtrHeartbeatRequest()
		request.Group, request.MemberID, request.Generation = m.Name, s.id, s.generation
		response, err := request.RequestWith(ctx, m.client)
		if err == nil && (response.ErrorCode == 0 || response.ErrorCode == kerr.RebalanceInProgress.Code) {
			return nil
		}
		if sleep(ctx, backoff(failures)) != nil {
			return fmt.Errorf("the group has not confirmed that the partition is this process's: %w", ctx.Err())
		}
	}
}

// checkCounts reports a topic that has got more partitions. If the brokers are away, nothing is being read from them either.
func (m *member) checkCounts(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	layouts, _ := describe(ctx, m.client, m.Topics...)
	for _, l := range layouts {
		if err := checkCount(l, m.plan.Partitions); err != nil {
			return err
		}
	}
	return nil
}
