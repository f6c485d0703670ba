package main

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// means stands for a table in a database, with a row for each sensor and ten minutes.
type means map[cell]operators.Revision[float64]

type cell struct {
	sensor string
	start  event.Index
}

// keepMeans returns a table that the run keeps up to date. A backlog may reach an hour back.
func keepMeans(uploads stage.Stream[upload]) means {
	bars, _ := operators.ReviseByKey(uploads, operators.Every(10*time.Minute), window.ExpandingMean(), time.Hour,
		operators.CloseAfter(5*time.Minute))
	table := means{}
	sink.Func(bars, func(e event.Event[event.Keyed[string, operators.Revision[float64]]]) error {
		sensor, bar := e.Value.Key, e.Value.Value
		table[cell{sensor, bar.Start}] = bar
		return nil
	})
	return table
}

func (m means) revised() (n int) {
	for _, bar := range m {
		n += min(bar.N, 1)
	}
	return n
}

func (m means) write(ctx context.Context, path string) error {
	type row struct {
		Sensor string
		Start  time.Time
		Mean   float64
	}
	var rows []row
	for _, c := range slices.SortedFunc(maps.Keys(m), func(a, b cell) int { return cmp.Or(cmp.Compare(a.sensor, b.sensor), cmp.Compare(a.start, b.start)) }) {
		rows = append(rows, row{c.sensor, c.start.Time(), m[c].Value})
	}
	p := stage.NewPipeline()
	sink.CSV(source.Slice(p, rows), path)
	return p.Run(ctx)
}
