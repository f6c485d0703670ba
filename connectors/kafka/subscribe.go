package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// Subscription describes the records to read. Topics and Decode are required.
type Subscription[T any] struct {
	// Client has the brokers, and any TLS, SASL or logger. Options for fetching have no
	// effect, and those that choose topics or a group are refused.
	Client []kgo.Opt
	// Topics are read whole, with any partitions that are added to them. In a pipeline of [RunGroup],
	// or another with [stage.OnePartition], only its own partition of each is read.
	Topics []string
	// Whole makes such a pipeline read all partitions, as of a small table that each one needs.
	Whole bool
	// Decode turns a record into any number of events, and may keep it. A tombstone has a nil
	// Value. Calls come one at a time. An error fails the run, unless there is a DeadLetter.
	Decode func(r *kgo.Record, emit func(event.Event[T])) error
	// DeadLetter, if set, gets each record that Decode has refused, with an error that names
	// its topic, partition and offset. If it returns nil the record gives no events, and
	// counts in [stage.Stats].Dropped. After a restart it may get a record again.
	DeadLetter func(ctx context.Context, r *kgo.Record, err error) error

	// From is where a job begins that has no checkpoint. The default is the oldest record.
	From Start
	// UntilEnd makes a batch job, of the records that were committed when it first began.
	UntilEnd bool
	// Group, if set, is told the offsets of each checkpoint, or with no checkpoints those that
	// have been read, so that tools can show the lag. The source neither joins the group nor
	// reads its offsets, and goes on if it cannot commit them. Under [RunGroup] the default is
	// that group, unless the topics are read Whole.
	Group string
	// AllowGaps lets the source go on when retention has deleted records before it could read
	// them, and count their offsets as dropped. By default that fails the run.
	AllowGaps bool
}

// Start is a place in every partition. Its zero value is the oldest record.
type Start struct {
	end  bool
	time time.Time
}

// End is the place after the last committed record.
func End() Start { return Start{end: true} }

// At is the first record whose timestamp is t or later, or the [End] if there is none.
func At(t time.Time) Start { return Start{time: t} }

// Subscribe emits the events of committed records, and waits for more. It merges the
// partitions as [stage.Partitioned] does: in index order, with a [source.Lateness] and a
// [source.IdleTimeout] for each. So without an IdleTimeout, a partition that is empty or silent
// holds the stream back. Indexes are ticks unless [source.Times] or [source.OnArrival] says
// otherwise.
//
// Under [stage.Checkpoints] it goes on after the last record that the checkpoint holds. Offsets
// that were lost to retention, a truncated log and a topic that was deleted or made again fail
// the run. An outage of any length only holds the stream back, though a job that has never
// reached a broker gives up after 30 seconds.
//
// Compacted topics, aborted transactions and their markers need no setting. A truncation is
// noticed even if the log has grown again. A topic that does not exist fails the run after
// three seconds. Brokers before Kafka 2.8 have no topic ids, so there a topic that was made
// again may go unnoticed.
//
// The source looks for new partitions twice a second, or every five seconds in a pipeline
// with [stage.OnePartition]. It reads them from their beginning. An event of one is late if
// the stream has passed its index by then.
//
// A commit to the Group fails while that group has members. Such a failure is only logged,
// to the client's logger.
func Subscribe[T any](p *stage.Pipeline, s Subscription[T], opts ...source.Option) stage.Stream[T] {
	settings := settings{
		options: slices.Clone(s.Client), topics: slices.Compact(slices.Sorted(slices.Values(s.Topics))),
		from: s.From, untilEnd: s.UntilEnd, group: s.Group, allowGaps: s.AllowGaps, pipeline: p, whole: s.Whole,
	}
	if p != nil {
		settings.number, settings.of = p.Partition()
	}
	config := settings.config(s.Decode != nil, opts)
	return stage.Partitioned(p, config, func(ctx context.Context, all *stage.Partitions[position, T]) error {
		return read(ctx, settings, &decoder[T]{
			Partitions: all, decode: s.Decode, deadLetter: s.DeadLetter, lateness: config.Lateness, limitsJumps: config.MaxJump > 0,
		})
	})
}

// settings are a [Subscription] without its type.
type settings struct {
	options             []kgo.Opt
	topics              []string
	from                Start
	untilEnd, allowGaps bool
	group               string
	idleTimeout         time.Duration
	pipeline            *stage.Pipeline
	number, of          int // the pipeline's partition
	whole               bool
}

// shared reports whether other pipelines read the other partitions.
func (s *settings) shared() bool { return s.of > 0 && !s.whole }

func (s *settings) config(hasDecode bool, opts []source.Option) stage.SourceConfig {
	c := stage.SourceConfig{
		Name: "SubscribeKafka(" + strings.Join(s.topics, ", ") + ")", Params: fmt.Sprintf("until the end %t", s.untilEnd),
		Kind: event.Ticks, Columns: []string{}, Stored: s.untilEnd,
	}
	if s.shared() {
		c.Params += fmt.Sprintf(", partition %d of %d", s.number, s.of)
	}
	if len(s.topics) == 0 || !hasDecode {
		c.Err = errors.New("a Subscription needs its Topics and Decode")
	}
	for _, topic := range s.topics {
		c.Err = errors.Join(c.Err, checkTopic(topic))
	}
	for _, opt := range opts {
		if opt != nil {
			opt(&c)
		}
	}
	s.idleTimeout = c.IdleTimeout
	return c
}
