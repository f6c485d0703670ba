package kafka

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// lastReport is how long the end of a run waits for the group to be told.
const lastReport = time.Second

// reporter commits offsets to a group, for tools to read. While the source runs, nothing waits
// for it, and only the newest offsets are sent.
type reporter struct {
	group   string
	member  *member // nil unless this process is in that group
	options []kgo.Opt
	client  *kgo.Client
	wake    chan struct{}
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	pending *kmsg.OffsetCommitRequest
	stopped bool
}

func startReporter(ctx context.Context, client *kgo.Client, s settings) *reporter {
	r := &reporter{group: s.group, options: s.options, client: client, wake: make(chan struct{}, 1)}
	if m, _ := ctx.Value(memberKey{}).(*member); m != nil && m.Name == s.group {
		r.member = m
	}
	ctx, r.cancel = context.WithCancel(context.WithoutCancel(ctx))
	r.running.Go(func() {
		for range r.wake {
			r.mu.Lock()
			request := r.pending
			r.pending = nil
			r.mu.Unlock()
			commit(ctx, client, request)
		}
	})
	return r
}

// offer has some positions committed.
func (r *reporter) offer(positions map[string]position) {
	origin := positions[originName].Origin
	if r.group == "" || origin == nil {
		return
	}
	request := newCommit(r.group, origin, positions)
	if r.member != nil {
		s := r.member.session.Load()
		request.MemberID, request.Generation = s.id, s.generation
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.stopped {
		r.pending = request
		select {
		case r.wake <- struct{}{}:
		default:
		}
		return
	}
	// A checkpoint may come after the source has ended, and its client with it.
	r.mu.Unlock()
	r.running.Wait()
	r.mu.Lock()
	if client, err := newClient(r.options); err == nil {
		defer client.Close()
		ctx, cancel := context.WithTimeout(context.Background(), lastReport)
		defer cancel()
		commit(ctx, client, request)
	}
}

func (r *reporter) stop() {
	r.mu.Lock()
	r.stopped = true
	close(r.wake)
	r.mu.Unlock()
	defer r.cancel()
	defer time.AfterFunc(lastReport, r.cancel).Stop()
	r.running.Wait()
}

// newCommit is from outside the group, which a broker allows while that has no members.
func newCommit(group string, o *origin, positions map[string]position) *kmsg.OffsetCommitRequest {
	counts := map[string]int{}
	for name := range positions {
		topic, number, _ := strings.Cut(name, "/")
		n, _ := strconv.Atoi(number)
		counts[topic] = max(counts[topic], n+1)
	}
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group, request.Generation = group, -1
	for topic, e := range o.Topics {
		t := kmsg.OffsetCommitRequestTopic{Topic: topic, TopicID: e.ID}
		for i := e.First; i < max(int32(counts[topic]), e.First+int32(len(e.From))); i++ {
			at, ok := positions[address{topic, i}.name()]
			if !ok {
				at = e.start(i)
			}
			p := kmsg.NewOffsetCommitRequestTopicPartition()
			p.Partition, p.Offset, p.LeaderEpoch = i, at.Offset, at.Epoch
			t.Partitions = append(t.Partitions, p)
		}
		request.Topics = append(request.Topics, t)
	}
	return request
}

// commit only logs a failure. The next checkpoint tries again.
func commit(ctx context.Context, client *kgo.Client, request *kmsg.OffsetCommitRequest) {
	if request == nil {
		return
	}
	response, err := request.RequestWith(ctx, client)
	for i := 0; err == nil && i < len(response.Topics); i++ {
		for _, p := range response.Topics[i].Partitions {
			if p.ErrorCode != 0 {
				err = kerr.ErrorForCode(p.ErrorCode)
			}
		}
	}
	if err != nil && (request.MemberID == "" || !isRebalance(err)) {
		warn(client, "braid could not commit offsets", fmt.Errorf("group %s: %w", request.Group, err))
	}
}
