package kafka

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// check asks a broker whether it has the logs that were read so far, after a start, an election
// or a lost connection. A log that was cut back and has grown again has other records at the
// same offsets, which a fetch would not show. It reports whether there was anything to ask.
func (r *reader) check(ctx context.Context, b *broker) bool {
	var parts []asked
	request := kmsg.NewPtrOffsetForLeaderEpochRequest()
	request.ReplicaID = -1
	for _, p := range b.ready { // those of a topic need not be neighbours
		if p.checked = p.checked || p.next.Epoch < 0 || p.leader.epoch < 0; p.checked {
			continue
		}
		parts = append(parts, asked{p, p.leader, p.next})
		i := 0
		for i < len(request.Topics) && request.Topics[i].Topic != p.topic {
			i++
		}
		if i == len(request.Topics) {
			request.Topics = append(request.Topics, kmsg.OffsetForLeaderEpochRequestTopic{Topic: p.topic})
		}
		request.Topics[i].Partitions = append(request.Topics[i].Partitions,
			kmsg.OffsetForLeaderEpochRequestTopicPartition{Partition: p.number, CurrentLeaderEpoch: p.leader.epoch, LeaderEpoch: p.next.Epoch})
	}
	if len(parts) == 0 {
		return false
	}
	r.send(ctx, b, parts, 0, func() (func() error, error) {
		response, err := request.RequestWith(ctx, r.client.Broker(int(b.id)))
		return func() error { return r.compare(parts, response) }, err
	})
	return true
}

var errUnanswered = errors.New("the broker left it out of its answer")

func (r *reader) compare(parts []asked, response *kmsg.OffsetForLeaderEpochResponse) error {
	ends := map[address]kmsg.OffsetForLeaderEpochResponseTopicPartition{}
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			ends[address{t.Topic, p.Partition}] = p
		}
	}
	for _, a := range parts {
		end, ok := ends[a.from.address]
		refusal := kerr.ErrorForCode(end.ErrorCode)
		if !ok {
			refusal = errUnanswered
		}
		// The answer is the newest epoch of the log that is not past the one asked for, and its end.
		known := end.LeaderEpoch >= 0 && end.LeaderEpoch <= a.next.Epoch
		switch {
		case refusal != nil:
			if err := r.setAside(a.from, refusal); err != nil {
				return err
			}
		case a.next.Epoch > a.leader.epoch, known && (end.LeaderEpoch < a.next.Epoch || end.EndOffset < a.next.Offset):
			return r.errTruncated(a.from)
		default:
			a.from.checked = a.from.leader == a.leader
		}
	}
	return nil
}

func (r *reader) errTruncated(p *partition) error {
	return fmt.Errorf("%v: the log has been truncated, and no longer has the records that were read before offset %d%s", p, p.next.Offset, r.remedy())
}

// locate deals with an offset that is outside its log. The broker's refusal does not say on
// which side, so it asks.
func (r *reader) locate(ctx context.Context, p *partition) error {
	topic := kmsg.ListOffsetsRequestTopic{Topic: p.topic, Partitions: []kmsg.ListOffsetsRequestTopicPartition{
		{Partition: p.number, CurrentLeaderEpoch: p.leader.epoch, Timestamp: oldest},
	}}
	request := kmsg.NewPtrListOffsetsRequest()
	request.ReplicaID, request.Topics = -1, []kmsg.ListOffsetsRequestTopic{topic}
	response, err := request.RequestWith(ctx, r.client.Broker(int(p.leader.broker)))
	if err != nil {
		return r.setAside(p, err)
	}
	if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return r.setAside(p, errUnanswered)
	}
	first := response.Topics[0].Partitions[0]
	lost := first.Offset - p.next.Offset
	switch {
	case first.ErrorCode != 0:
		return r.setAside(p, kerr.ErrorForCode(first.ErrorCode))
	case lost <= 0:
		return r.errTruncated(p)
	case !p.fresh && !r.allowGaps:
		return fmt.Errorf("%v: offsets %d to %d were deleted before they were read, by retention or by hand. To go on without them, set AllowGaps",
			p, p.next.Offset, first.Offset-1)
	case !p.fresh:
		r.out.CountDropped(int(min(first.Offset, p.until) - p.next.Offset))
	}
	p.next = position{Offset: min(first.Offset, p.until), Epoch: noEpoch}
	p.inbox.moveTo(p.next)
	r.noteFinished(p)
	return nil
}
