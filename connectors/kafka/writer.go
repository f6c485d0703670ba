package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/braid/braid/sink"
)

// writer is the [sink.Destination] of a [Publication]. It never asks a client to recover: after any
// failure a new one fences the old, and reads how far that came. So nothing rests on what the
// brokers remember of a producer.
type writer struct {
	options []kgo.Opt
	topic   string
	name    string // the transactional id and the topic of progress; empty without checkpoints

	client   *kgo.Client
	inFlight bool  // a transaction is open
	hiddenBy error // the [openTransaction] that an earlier client found
}

// openTimeout bounds one attempt, so that the sink can tell how long it has tried.
const openTimeout = 15 * time.Second

func (w *writer) open(ctx context.Context) (record string, err error) {
	w.close()
	var fixed []kgo.Opt
	if w.name != "" {
		fixed = append(fixed, kgo.TransactionalID(w.name))
	}
	if w.client, err = newClient(w.options, fixed...); err != nil {
		return "", err
	}
	if id, _ := w.client.OptValue(kgo.TransactionalID).(string); id != w.name {
		return "", errors.New("the Client options cannot have a transactional id: the sink has one of its own, under checkpoints")
	}
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	if err := w.client.Ping(ctx); err != nil || w.name == "" {
		return "", w.judge(err)
	}
	progress, err := ensureProgress(ctx, w.client, w.name)
	if err != nil {
		return "", w.judge(err)
	}
	// This ends any transaction of an earlier client, and refuses its later ones.
	if _, _, err := w.client.ProducerID(ctx); err != nil {
		return "", w.judge(fmt.Errorf("transactional id %s: %w", w.name, err))
	}
	record, err = readProgress(ctx, w.client, progress)
	err = w.checkHanging(err)
	return record, w.judge(err)
}

// checkHanging gives up on a transaction that two clients in turn have found open. The first may
// have seen one of another process, but the second has fenced that, so nothing will end it.
func (w *writer) checkHanging(err error) error {
	found, ok := errors.AsType[openTransaction](err)
	if !ok {
		return err
	}
	if errors.Is(w.hiddenBy, found) {
		return lastingf("%w, though every earlier writer has been fenced: a broker has lost its marker. "+
			"Use find-hanging and abort of kafka-transactions.sh on this topic and the sink's own, and start again", err)
	}
	w.hiddenBy = found
	return err
}

// write writes n records, and under checkpoints the record of progress with them.
func (w *writer) write(ctx context.Context, n int, encode func(int, *kgo.Record) error, progress string) error {
	// Nothing else ends the wait for records that a broker may have got.
	client, closed := w.client, make(chan struct{})
	stop := context.AfterFunc(ctx, func() { client.Close(); close(closed) })
	defer func() {
		if !stop() {
			<-closed
			w.client = nil
		}
	}()
	if w.name == "" { // the client retries by itself, and another could not tell what was written
		return w.produce(ctx, n, encode, nil)
	}
	if err := client.BeginTransaction(); err != nil {
		return w.judge(err)
	}
	w.inFlight = true
	if err := w.produce(ctx, n, encode, &kgo.Record{Topic: w.name, Key: []byte(progressKey), Value: []byte(progress)}); err != nil {
		return w.judge(err)
	}
	w.inFlight = false
	return w.judge(client.EndTransaction(ctx, kgo.TryCommit))
}

// produce returns once the brokers have n records and the last, if there is one.
func (w *writer) produce(ctx context.Context, n int, encode func(int, *kgo.Record) error, last *kgo.Record) error {
	var failure atomic.Pointer[error]
	done := func(r *kgo.Record, err error) {
		if err != nil {
			err := explain(r, err)
			failure.CompareAndSwap(nil, &err)
		}
	}
	for i := 0; i < n && failure.Load() == nil; i++ {
		r := &kgo.Record{Topic: w.topic}
		err := encode(i, r)
		if err == nil && r.Topic != w.topic {
			err = checkTopic(r.Topic)
		}
		if err == nil && r.Topic == w.name {
			err = fmt.Errorf("topic %s is for the sink's progress", w.name)
		}
		if err != nil {
			return lastingf("encoding row %d of these: %w", i+1, err)
		}
		w.client.Produce(ctx, r, done)
	}
	if last != nil {
		w.client.Produce(ctx, last, done)
	}
	if err := w.client.Flush(ctx); err != nil {
		return err
	}
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

// explain says which record could not be written.
func explain(r *kgo.Record, err error) error {
	switch {
	case errors.Is(err, kerr.UnknownTopicOrPartition), errors.Is(err, kerr.UnknownTopicID): // the client has retried
		return lastingf("topic %s does not exist, or has been deleted: %w", r.Topic, err)
	case errors.Is(err, kerr.MessageTooLarge):
		return fmt.Errorf("topic %s, a record of %d bytes: %w", r.Topic, sizeOf(r), err)
	case strings.Contains(err.Error(), "invalid record partitioning"): // which has no type
		return lastingf("topic %s: %w", r.Topic, err)
	}
	return fmt.Errorf("topic %s: %w", r.Topic, err)
}

// lapses are the ways in which brokers say that a producer or its transaction has timed out, has
// been forgotten or has been fenced.
var lapses = []error{
	kerr.InvalidProducerEpoch, kerr.ProducerFenced, kerr.InvalidProducerIDMapping, kerr.UnknownProducerID,
	kerr.InvalidTxnState, kerr.TransactionAbortable, kerr.TransactionCoordinatorFenced, kerr.ConcurrentTransactions,
	kerr.OutOfOrderSequenceNumber, kerr.OperationNotAttempted,
}

// judge marks the errors that a new client may get past.
func (w *writer) judge(err error) error {
	if err == nil {
		return nil
	}
	_, permanent := errors.AsType[*lasting](err)
	lapsed := slices.ContainsFunc(lapses, func(lapse error) bool { return errors.Is(err, lapse) })
	if permanent || !lapsed && !passes(err) {
		return err
	}
	warn(w.client, "braid will write again", err)
	return sink.Retry(err)
}

// close tries to abort an open transaction, which would hold readers up until it timed out.
func (w *writer) close() {
	if w.client == nil {
		return
	}
	if w.inFlight {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		if w.client.AbortBufferedRecords(ctx) == nil {
			_ = w.client.EndTransaction(ctx, kgo.TryAbort) // the next client does it otherwise
		}
	}
	w.client.Close()
	w.client, w.inFlight = nil, false
}
