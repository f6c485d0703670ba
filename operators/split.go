package operators

import (
	"context"
	"fmt"
	"strconv"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

const maxSplit = 1 << 20

// Split is the inverse of [Merge]. It sends each event to the stream that its
// tag names, and the watermark to all n. A tag outside [0, n) fails the run, and
// n is at most 1,048,576.
func Split[T any](merged stage.Stream[event.Tagged[T]], n int) []stage.Stream[T] {
	row := 0 // for the message of an error
	spec := stage.Spec{Name: call("Split", strconv.Itoa(n)), Describe: sameColumns, Pure: true, State: stage.Remember(&row)}
	if n < 1 || n > maxSplit {
		spec.Err, n = fmt.Errorf("the number of streams must be from 1 to %d", maxSplit), 0
	}
	s := stage.New(spec)
	in := stage.In(s, merged)
	outs, streams := make([]*stage.Output[T], n), make([]stage.Stream[T], n)
	for i := range outs {
		outs[i] = stage.Out[T](s)
		streams[i] = outs[i].Stream()
	}
	s.Do(func(context.Context) error {
		for e := range in.Take().All() {
			tag := e.Value.Source
			if tag < 0 || tag >= n {
				return fmt.Errorf("row %d, at index %s: its tag %d is not from 0 to %d", row, in.Info().Kind.Format(e.Index), tag, n-1)
			}
			outs[tag].Emit(e.Index, e.Value.Value)
			row++
		}
		return nil
	}, nil)
	return streams
}
