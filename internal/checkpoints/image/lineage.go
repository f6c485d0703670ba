package image

import (
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
)

// Lineage tells which programs are older than the one that wrote a checkpoint.
type Lineage struct {
	Version int `checkpoint:"version"`
	// Programs has a hash of each that has written this job's checkpoints under that version, in order.
	Programs []uint64 `checkpoint:"programs"`
}

const mostPrograms = 100

// Then returns the lineage that follows when a program goes on from l, or an error if that program is older.
// Without its stages, only the version counts.
func (l Lineage) Then(version int, stages []Candidate) (Lineage, error) {
	if version < l.Version {
		return l, fmt.Errorf("a newer program wrote it, of version %d, and this one is version %d. It is left as it is for that program", l.Version, version)
	}
	if version > l.Version || stages == nil {
		l = Lineage{Version: version}
	}
	if stages == nil {
		return l, nil
	}
	program := hashOf(stages)
	switch place := slices.Index(l.Programs, program); {
	case place < 0:
		l.Programs = append(slices.Clone(l.Programs[max(0, len(l.Programs)-mostPrograms):]), program)
	case place < len(l.Programs)-1:
		return l, errors.New("a newer program wrote it, which had taken over from this one. It is left as it is for that program. " +
			fmt.Sprintf("To go back to this one, give it the option stage.Version(%d)", version+1))
	}
	return l, nil
}

// hashOf sums up all that a checkpoint can tell of a program, but its tuning.
func hashOf(stages []Candidate) uint64 {
	h := fnv.New64a()
	for i := range stages {
		c := &stages[i]
		texts := slices.Concat(c.words(c.Name), c.words(c.Params), []string{c.Given, c.Layout})
		if c.Variable != nil {
			if parted, is := c.Variable.Pointer().(Parted); is {
				texts = append(texts, parted.Layout())
			}
		}
		for _, in := range c.Inputs {
			texts = append(texts, fmt.Sprint(in.Writer, in.Output), in.Layout)
		}
		_, _ = fmt.Fprintf(h, "%q\n", texts) // a hash takes everything
	}
	return h.Sum64()
}
