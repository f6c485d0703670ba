package stage

import (
	"errors"
	"fmt"

	"github.com/braid/braid/internal/checkpoints/image"
)

// OnePartition says that the pipeline is one of several alike, which share a job by the partitions of its input.
// They are numbered from 0. Kafka's source then reads only that partition, and the sinks that record their progress
// keep a record for each. kafka.RunGroup gives this option to the pipelines that it runs.
//
// A partition may be handed to a process that a deploy has not reached yet. So its checkpoint remembers the
// programs that it has come through, and refuses to go back to one of them. See [Version].
func OnePartition(number, of int) Option {
	if number < 0 || number >= of {
		return Option{err: fmt.Errorf("stage.OnePartition(%d, %d): the number must be at least 0, and below the count", number, of)}
	}
	return Option{set: func(s *settings) { s.partition, s.partitions = number, of }}
}

// Partition returns what [OnePartition] was given, or two zeros.
func (p *Pipeline) Partition() (number, of int) { return p.settings.partition, p.settings.partitions }

// Partition is [Pipeline.Partition], for a sink.
func (s Stream[T]) Partition() (number, of int) { return s.h.partition() }

//go:noinline
func (h *handle) partition() (number, of int) {
	if h.node() == nil {
		return 0, 0
	}
	return h.node().p.Partition()
}

// Version numbers the program; the default is 0. A run refuses the checkpoint of a higher version, and leaves it
// as it is. Raise it for a change inside a function, which braid cannot see, and to take a job with
// [OnePartition] back to an earlier program.
func Version(n int) Option {
	if n < 0 {
		return Option{err: errors.New("stage.Version: it cannot be negative")}
	}
	return Option{set: func(s *settings) { s.version = n }}
}

// candidates returns the members as a checkpoint is matched with them.
func (k *keeper) candidates() (all []image.Candidate) {
	for _, n := range k.members {
		c := image.Candidate{Stage: n.outline(), Variable: n.spec.State.state, Tuning: n.spec.Tuning}
		for _, e := range n.inputs {
			c.Events = append(c.Events, e.from.typ.Reflect)
		}
		all = append(all, c)
	}
	return all
}

// follow sets the lineage of this run's checkpoints, which come after one with another.
func (k *keeper) follow(saved image.Lineage) (err error) {
	var program []image.Candidate
	if k.p.settings.partitions > 0 {
		program = k.candidates()
	}
	k.lineage, err = saved.Then(k.p.settings.version, program)
	return err
}
