package kafka

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// layout is where the partitions of a topic are.
type layout struct {
	topic   string
	id      [16]byte
	leaders []leader
	first   int32 // the partition of the first of those
	err     error // why there are none
}

// leader is the broker that serves a partition. Its epoch grows with each election.
type leader struct{ broker, epoch int32 }

var noLeader = leader{broker: -1, epoch: noEpoch}

// describe asks for the layouts of some topics.
func describe(ctx context.Context, client *kgo.Client, topics ...string) ([]layout, error) {
	request := kmsg.NewPtrMetadataRequest()
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return nil, err
	}
	byName := map[string]kmsg.MetadataResponseTopic{}
	for _, t := range response.Topics {
		if t.Topic != nil {
			byName[*t.Topic] = t
		}
	}
	layouts := make([]layout, len(topics))
	for i, topic := range topics {
		t := byName[topic]
		l := layout{topic: topic, id: t.TopicID, leaders: make([]leader, len(t.Partitions)), err: kerr.ErrorForCode(t.ErrorCode)}
		if l.err == nil && len(t.Partitions) == 0 {
			l.err = kerr.LeaderNotAvailable
		}
		if l.err != nil {
			l.err = fmt.Errorf("topic %s: %w", topic, l.err)
		}
		for _, p := range t.Partitions {
			if p.Partition < 0 || int(p.Partition) >= len(l.leaders) {
				return nil, fmt.Errorf("topic %s: a broker listed partition %d among %d", topic, p.Partition, len(l.leaders))
			}
			l.leaders[p.Partition] = leader{p.Leader, p.LeaderEpoch}
		}
		layouts[i] = l
	}
	return layouts, nil
}

// The timestamps that stand for the ends of a log, and the two isolation levels.
const (
	newest, oldest         = -1, -2
	uncommitted, committed = 0, 1
)

// listOffsets returns, for each partition of a topic, the first offset at or after a time in
// milliseconds, or -1 if there is none.
func listOffsets(ctx context.Context, client *kgo.Client, l layout, millis int64, isolation int8) ([]int64, error) {
	topic := kmsg.ListOffsetsRequestTopic{Topic: l.topic}
	for i, leader := range l.leaders {
		p := kmsg.NewListOffsetsRequestTopicPartition()
		p.Partition, p.Timestamp, p.CurrentLeaderEpoch = l.first+int32(i), millis, leader.epoch
		topic.Partitions = append(topic.Partitions, p)
	}
	request := kmsg.NewPtrListOffsetsRequest()
	request.ReplicaID, request.IsolationLevel, request.Topics = -1, isolation, []kmsg.ListOffsetsRequestTopic{topic}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return nil, fmt.Errorf("topic %s: %w", l.topic, err)
	}
	offsets, listed := make([]int64, len(l.leaders)), 0
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			if err := kerr.ErrorForCode(p.ErrorCode); err != nil {
				return nil, fmt.Errorf("%v: %w", address{l.topic, p.Partition}, err)
			}
			if i := int(p.Partition - l.first); i >= 0 && i < len(offsets) {
				offsets[i] = p.Offset
				listed++
			}
		}
	}
	if listed != len(offsets) {
		return nil, fmt.Errorf("topic %s: the brokers listed %d of %d partitions", l.topic, listed, len(offsets))
	}
	return offsets, nil
}
