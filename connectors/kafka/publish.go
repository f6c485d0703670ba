package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

// Publication describes the records to write. Topic and Encode are required.
type Publication[T any] struct {
	// Client has the brokers, and any TLS, SASL, logger, compression or partitioner.
	Client []kgo.Opt
	// Topic must exist.
	Topic string
	// Encode fills in an event's record: its Value, and any Key, Headers, Timestamp or other
	// Topic. The record keeps the slices. The default timestamp is the time of writing, since
	// retention goes by it. Calls come one at a time, and again for a write that is repeated.
	// An error fails the run.
	Encode func(e event.Event[T], r *kgo.Record) error
	// Name tells this sink from all others with checkpoints that write to the cluster. The
	// default is the Topic. "braid." and the name are its transactional id, and the topic in
	// which it notes its progress. That is made if it is absent. Under [RunGroup] a dot and
	// the partition's number are added to the name.
	Name string
}

// transactionRows is large because a commit takes tens of milliseconds, in which nothing is sent.
const transactionRows = 1 << 17

// Publish writes a record for each event, in order within each partition. Records with a key go
// to the partition that the Java client would choose.
//
// Under [stage.Checkpoints] a reader of committed records sees each once, after a kill or an
// outage of any length. It is a [sink.Transactions]: events wait in the checkpoint, and are
// written once that is on disk. Without checkpoints they are written as they come, with no
// transaction.
func Publish[T any](s stage.Stream[T], p Publication[T]) {
	w := &writer{options: slices.Clone(p.Client), topic: p.Topic}
	store := sink.Destination[T]{Name: "PublishKafka(" + p.Topic + ")", Err: checkTopic(p.Topic), Open: w.open, Close: w.close}
	if p.Encode == nil {
		store.Err = errors.Join(store.Err, errors.New("a Publication needs its Encode"))
	}
	if p.Name != "" && p.Name != p.Topic {
		store.Name = "PublishKafka(" + p.Topic + ", " + p.Name + ")"
	}
	if s.Checkpointed() {
		store.MaxRows = transactionRows
		w.name = "braid." + cmp.Or(p.Name, p.Topic)
		if number, of := s.Partition(); of > 0 {
			w.name += "." + strconv.Itoa(number)
		}
		store.Claims, store.Forget = "the Kafka sink named "+cmp.Or(p.Name, p.Topic), "delete the topic "+w.name
		if err := checkTopic(w.name); err != nil && store.Err == nil {
			store.Err = fmt.Errorf("the Name is part of a topic's: %w", err)
		}
	}
	store.Write = func(ctx context.Context, rows []event.Event[T], _, to string) error {
		return w.write(ctx, len(rows), func(i int, r *kgo.Record) error { return p.Encode(rows[i], r) }, to)
	}
	sink.Transactions(s, store)
}
