package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/braid/braid/stage"
)

// Group describes a job that any number of processes share. All but Options and Failed are required.
type Group struct {
	// Client has the brokers, and any TLS, SASL or logger. Its [kgo.SessionTimeout] is how long the
	// partitions of a dead process wait for another: by default 45 seconds.
	Client []kgo.Opt
	// Name is the consumer group's.
	Name string
	// Topics must have the same number of partitions, and the same keys in each. The group shares
	// out the partitions of one of them, which the job must then keep.
	Topics []string

	// Store keeps the checkpoints, in a folder for each partition. Every process must reach it.
	Store stage.Store
	// Every is the time between a partition's checkpoints.
	Every time.Duration
	// Options are given to each pipeline, such as [stage.Convert] for a deploy.
	Options []stage.Option

	// Failed, if set, is told each time that a partition's pipeline fails, perhaps by several at once. If it
	// returns nil, the pipeline is started again after a pause of up to a minute, and the others run on. If it returns
	// an error, RunGroup does. Without Failed, RunGroup returns the third failure in a row, or one that no
	// retry can cure.
	Failed func(partition int, err error) error
}

// RunGroup joins a consumer group, and runs a pipeline for each partition number that Kafka assigns to this process.
// It calls wire for each start of one, perhaps for several at once. [Subscribe] reads only the pipeline's own
// partition, so the same function can wire a job that runs alone.
//
// When processes come and go, the partitions that move are suspended, and their next owners resume them. The others
// run on. After a crash, the next owner goes on from the last checkpoint. Once it has, the former owner can write no
// checkpoint, and nothing through [Publish] or another sink.Transactions.
//
// When ctx ends, RunGroup suspends its pipelines, leaves the group and returns nil. It does the same before it returns
// an error. A partition whose pipeline has reached its end stays assigned, and idle.
func RunGroup(ctx context.Context, g Group, wire func(p *stage.Pipeline)) error {
	g.Client, g.Topics, g.Options = slices.Clone(g.Client), slices.Clone(g.Topics), slices.Clone(g.Options)
	err := g.check(wire != nil)
	if err == nil {
		err = runMember(ctx, g, wire)
	}
	if err != nil {
		return fmt.Errorf("the Kafka group %q: %w", g.Name, err)
	}
	return nil
}

func (g *Group) check(hasWire bool) error {
	var errs []error
	if g.Name == "" || len(g.Topics) == 0 || g.Store == nil || g.Every <= 0 || !hasWire {
		errs = append(errs, errors.New("it needs a Name, Topics, a Store, a positive Every and a function that wires a pipeline"))
	}
	for _, topic := range g.Topics {
		errs = append(errs, checkTopic(topic))
	}
	return errors.Join(errs...)
}
