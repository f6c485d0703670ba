package kafka

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A sink's progress is the last committed record in a compacted topic, which keeps that for
// ever, where a group's offsets would expire. Each sink has its own, so that no other's open
// transaction can hide the record.
const progressKey = "progress"

// ensureProgress returns the layout of a topic of progress, which it makes if need be.
func ensureProgress(ctx context.Context, client *kgo.Client, topic string) (layout, error) {
	layouts, err := describe(ctx, client, topic)
	if err != nil {
		return layout{}, err
	}
	l := layouts[0]
	switch {
	case errors.Is(l.err, kerr.UnknownTopicOrPartition):
		if err := createProgress(ctx, client, topic); err != nil {
			return l, fmt.Errorf("making the topic %s, with one partition and cleanup.policy=compact: %w", topic, err)
		}
		return l, l.err // which passes
	case l.err != nil:
		return l, l.err
	case len(l.leaders) != 1:
		return l, lastingf("topic %s is for the sink's progress and must have one partition, not %d", topic, len(l.leaders))
	}
	return l, checkRetention(ctx, client, topic)
}

func createProgress(ctx context.Context, client *kgo.Client, topic string) error {
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{
		Topic: topic, NumPartitions: 1, ReplicationFactor: -1,
		Configs: []kmsg.CreateTopicsRequestTopicConfig{{Name: "cleanup.policy", Value: new("compact")}},
	}}
	response, err := request.RequestWith(ctx, client)
	for i := 0; err == nil && i < len(response.Topics); i++ {
		err = kerr.ErrorForCode(response.Topics[i].ErrorCode)
	}
	if errors.Is(err, kerr.TopicAlreadyExists) {
		return nil
	}
	return err
}

// checkRetention refuses a topic that would lose the record. A client that may not see the
// topic's settings goes on: the loss would still be noticed.
func checkRetention(ctx context.Context, client *kgo.Client, topic string) error {
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = []kmsg.DescribeConfigsRequestResource{
		{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic, ConfigNames: []string{"cleanup.policy"}},
	}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return err
	}
	for _, resource := range response.Resources {
		for _, c := range resource.Configs {
			if c.Name == "cleanup.policy" && c.Value != nil && strings.Contains(*c.Value, "delete") {
				return lastingf("topic %s is for the sink's progress, which retention would delete: set its cleanup.policy to compact", topic)
			}
		}
	}
	return nil
}

// readProgress returns the last committed record, or "". Earlier writers have been fenced.
func readProgress(ctx context.Context, client *kgo.Client, l layout) (string, error) {
	first, err := listOffsets(ctx, client, l, oldest, uncommitted)
	if err != nil {
		return "", err
	}
	// This end is past a transaction whose marker is still on its way, so the read waits for that.
	last, err := listOffsets(ctx, client, l, newest, uncommitted)
	if err != nil {
		return "", err
	}
	for end, span := last[0], int64(16); end > first[0]; span *= 4 {
		begin := max(end-span, first[0])
		record, err := lastRecord(ctx, client, l, begin, end)
		if err != nil {
			return "", fmt.Errorf("topic %s: %w", l.topic, err)
		}
		if record != nil {
			return string(record.Value), nil
		}
		end = begin
	}
	return "", nil
}

// lastRecord returns the last committed record from one offset to at least another, or nil.
func lastRecord(ctx context.Context, client *kgo.Client, l layout, offset, end int64) (last *kgo.Record, _ error) {
	at, moved := address{topic: l.topic}, time.Now()
	for offset < end {
		request := newFetch(100 * time.Millisecond)
		addToFetch(request, at, l.id, l.leaders[0], offset, mostFetchBytes)
		response, err := request.RequestWith(ctx, client.Broker(int(l.leaders[0].broker)))
		if err != nil {
			return nil, err
		}
		if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
			return nil, errUnanswered
		}
		p := &response.Topics[0].Partitions[0]
		records, next, err := committedRecords(client, at, offset, p)
		if err != nil {
			return nil, err
		}
		if len(records) > 0 {
			last = records[len(records)-1]
		}
		if next > offset {
			offset, moved = next, time.Now()
		} else if p.LastStableOffset < p.HighWatermark && time.Since(moved) > markerWait {
			return nil, openTransaction(p.LastStableOffset)
		}
	}
	return last, nil
}

// markerWait is how long a read of the progress waits for a transaction to end.
const markerWait = 3 * time.Second

// openTransaction is the first offset of a transaction that hides the progress.
type openTransaction int64

func (o openTransaction) Error() string {
	return fmt.Sprintf("the transaction at offset %d is still open", int64(o))
}
