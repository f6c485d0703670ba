package kafka

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// fetchMemory is about what one fetch of every partition takes, once it has been unpacked.
	fetchMemory = 8 << 20
	// recordMemory is what a [kgo.Record] takes beside its bytes.
	recordMemory = 160
	// firstExpansion is a guess at [partition.expansion].
	firstExpansion = 16
	// A broker sends a larger batch all the same, for the first partition that has any.
	leastFetchBytes, mostFetchBytes = 4 << 10, 1 << 20
)

// answer is what a fetch brought for one partition.
type answer struct {
	asked
	refusal error // the broker's
	damage  error // in what it sent

	records         []*kgo.Record
	moved           bool // next has been moved past those, and past markers and aborted records
	stable          int64
	heldBack        bool // records follow stable, behind a transaction that is open
	fetched, memory int
}

// share is the memory for one fetch of a partition.
func (r *reader) share() int {
	if r.of > 0 { // a process may run dozens of such pipelines
		return fetchMemory / max(r.unfinished, 8)
	}
	return fetchMemory / max(r.unfinished, 2)
}

// fetch asks a broker for the records of its partitions that are ready.
func (r *reader) fetch(ctx context.Context, b *broker, poll time.Duration) {
	// Those that have waited longest come first, or one with large batches might never get any.
	slices.SortStableFunc(b.ready, func(p, q *partition) int { return cmp.Compare(p.turn, q.turn) })
	request := newFetch(poll)
	parts := make([]asked, len(b.ready))
	for i, p := range b.ready {
		parts[i] = asked{p, p.leader, p.next}
		addToFetch(request, p.address, p.id, p.leader, p.next.Offset, min(max(int(float64(r.share())/p.expansion), leastFetchBytes), mostFetchBytes))
	}
	r.send(ctx, b, parts, poll, func() (func() error, error) {
		response, err := request.RequestWith(ctx, r.client.Broker(int(b.id)))
		if err == nil {
			err = kerr.ErrorForCode(response.ErrorCode)
		}
		if err != nil {
			return nil, err
		}
		answers := unpackAll(r.client, parts, response)
		return func() error { return r.take(ctx, b, answers) }, nil
	})
}

func newFetch(poll time.Duration) *kmsg.FetchRequest {
	request := kmsg.NewPtrFetchRequest()
	request.ReplicaID, request.SessionEpoch, request.IsolationLevel = -1, -1, committed
	request.MinBytes, request.MaxBytes, request.MaxWaitMillis = 1, fetchMemory, int32(poll.Milliseconds())
	return request
}

// addToFetch keeps the order of the calls, in which the broker fills its answer.
func addToFetch(request *kmsg.FetchRequest, at address, id [16]byte, l leader, offset int64, limit int) {
	if n := len(request.Topics); n == 0 || request.Topics[n-1].Topic != at.topic {
		request.Topics = append(request.Topics, kmsg.FetchRequestTopic{Topic: at.topic, TopicID: id})
	}
	p := kmsg.NewFetchRequestTopicPartition()
	p.Partition, p.CurrentLeaderEpoch, p.FetchOffset, p.PartitionMaxBytes = at.number, l.epoch, offset, int32(limit)
	topic := &request.Topics[len(request.Topics)-1]
	topic.Partitions = append(topic.Partitions, p)
}

// unpackAll returns an answer for each partition. It reads only what never changes of them.
func unpackAll(client *kgo.Client, parts []asked, response *kmsg.FetchResponse) []answer {
	type key struct {
		address
		id [16]byte
	}
	sent, size := make(map[key]*kmsg.FetchResponseTopicPartition, len(parts)), 0
	for _, t := range response.Topics {
		for i := range t.Partitions {
			p := &t.Partitions[i]
			sent[key{address{t.Topic, p.Partition}, t.TopicID}], size = p, size+len(p.RecordBatches)
		}
	}
	answers := make([]answer, len(parts))
	for i, part := range parts {
		a, k := &answers[i], key{address: part.from.address}
		if response.Version >= 13 { // which names topics by their ids
			k.topic, k.id = "", part.from.id
		}
		p := sent[k]
		if a.asked, a.stable = part, -1; p == nil {
			continue // as a broker does that throttles the client
		}
		if a.refusal = kerr.ErrorForCode(p.ErrorCode); a.refusal != nil {
			continue
		}
		if len(p.RecordBatches) < size/2 {
			p.RecordBatches = bytes.Clone(p.RecordBatches) // or a few events that wait would keep the whole response
		}
		a.unpack(client, p)
	}
	return answers
}

func (a *answer) unpack(client *kgo.Client, p *kmsg.FetchResponseTopicPartition) {
	records, next, err := committedRecords(client, a.from.address, a.next.Offset, p)
	a.damage, a.stable, a.fetched = err, p.LastStableOffset, len(p.RecordBatches)
	a.heldBack = p.HighWatermark > p.LastStableOffset
	for len(records) > 0 && records[len(records)-1].Offset >= a.from.until {
		records = records[:len(records)-1]
	}
	for _, r := range records {
		a.memory += sizeOf(r) + recordMemory
	}
	if next = min(next, a.from.until); next > a.next.Offset {
		a.records, a.moved, a.next = records, true, position{Offset: next, Epoch: epochBefore(next, p.RecordBatches)}
	}
}

// committedRecords returns the records of a fetch from an offset, and the next offset to fetch.
func committedRecords(client *kgo.Client, at address, offset int64, p *kmsg.FetchResponseTopicPartition) ([]*kgo.Record, int64, error) {
	decompressor, _ := client.OptValue(kgo.WithDecompressor).(kgo.Decompressor)
	opts := kgo.ProcessFetchPartitionOpts{Topic: at.topic, Partition: at.number, Offset: offset, IsolationLevel: kgo.ReadCommitted()}
	fetched, next := kgo.ProcessFetchPartition(opts, p, decompressor, nil)
	return fetched.Records, next, fetched.Err
}

// epochBefore returns the leader's epoch of the last batch that begins before an offset. That may
// be a batch that gives no record, so it is read from the headers.
func epochBefore(offset int64, batches []byte) int32 {
	const lengthAt, epochAt, magicAt = 8, 12, 16
	epoch := int32(noEpoch)
	for len(batches) > magicAt && int64(binary.BigEndian.Uint64(batches)) < offset {
		end := epochAt + int64(binary.BigEndian.Uint32(batches[lengthAt:]))
		if end > int64(len(batches)) {
			break
		}
		if epoch = noEpoch; batches[magicAt] == 2 { // older formats have none
			epoch = int32(binary.BigEndian.Uint32(batches[epochAt:]))
		}
		batches = batches[end:]
	}
	return epoch
}

// take passes on the answers of a fetch.
func (r *reader) take(ctx context.Context, b *broker, answers []answer) error {
	moved, withheld, small := false, false, true
	for i := range answers {
		a := &answers[i]
		if err := r.advance(ctx, a); err != nil {
			return err
		}
		moved, small = moved || a.moved, small && a.memory <= 2*r.share()
		withheld = withheld || !a.from.atEnd && a.refusal == nil
	}
	if moved || !withheld {
		b.failures = 0
	} else if err := r.retry(b, fmt.Errorf("broker %d sent none of the records that it has", b.id)); err != nil {
		return err
	}
	if small { // the next fetch can overlap the decoding, with little harm if it overfills an inbox
		r.dispatch(ctx)
	}
	if err := r.out.deliver(ctx, answers); err != nil {
		return err
	}
	for i := range answers {
		a := &answers[i]
		a.from.inbox.CaughtUp(a.from.atEnd && !a.heldBack)
		if a.moved {
			r.noteFinished(a.from)
		}
	}
	return nil
}

// advance moves a partition past an answer.
func (r *reader) advance(ctx context.Context, a *answer) error {
	p := a.from
	switch {
	case a.damage != nil:
		return fmt.Errorf("%v, offset %d: %w", p, a.next.Offset, a.damage)
	case errors.Is(a.refusal, kerr.OffsetOutOfRange):
		p.lose()
		return r.locate(ctx, p)
	case a.refusal != nil:
		return r.setAside(p, a.refusal)
	}
	if a.moved {
		r.turns++
		p.next, p.turn, p.expansion = a.next, r.turns, max(float64(a.memory)/float64(a.fetched), 1)
	}
	if a.stable >= 0 {
		r.noteEnd(p, a.stable)
	}
	p.fresh = p.fresh && a.stable < 0
	if p.atEnd = a.stable >= 0 && p.next.Offset >= a.stable && p.leader == a.leader; !p.atEnd {
		p.lose()
	}
	return nil
}

// noteEnd tells the stats how far a partition is from the end of what has been committed to it.
func (r *reader) noteEnd(p *partition, end int64) {
	behind := max(min(end, p.until)-p.next.Offset, 0)
	r.behind += behind - p.behind
	p.behind = behind
	r.out.Behind(r.behind)
}

func (r *reader) noteFinished(p *partition) {
	if p.finished() {
		p.inbox.End()
		r.unfinished--
	}
}
