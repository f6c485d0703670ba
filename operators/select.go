package operators

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/slab"
	"github.com/braid/braid/stage"
)

// Select emits the given columns of each row, in the order asked. Columns count
// from 0, and one that a row does not have fails the run.
func Select(s stage.Stream[event.Row], columns ...int) stage.Stream[event.Row] {
	columns = slices.Clone(columns)
	var rows slab.Rows
	return picked(s, "Select", columns, func(row event.Row) event.Row {
		out := rows.Next(len(columns))
		for i, c := range columns {
			out[i] = row[c]
		}
		return out
	})
}

// Column is [Select] for one column, as a stream of floats.
func Column(s stage.Stream[event.Row], column int) stage.Stream[float64] {
	return picked(s, "Column", []int{column}, func(row event.Row) float64 { return row[column] })
}

// picked maps the rows once it has made sure that they have the columns.
func picked[T any](s stage.Stream[event.Row], name string, columns []int, pick func(event.Row) T) stage.Stream[T] {
	var params []string
	lowest, highest := 0, 0
	for _, c := range columns {
		params = append(params, strconv.Itoa(c))
		lowest, highest = min(lowest, c), max(highest, c)
	}
	spec := stage.Spec{Name: call(name, params...), Err: errors.Join(
		errIf(len(columns) == 0, errors.New("it needs at least one column")),
		errIf(lowest < 0, fmt.Errorf("there is no column %d: columns count from 0", lowest)),
	)}
	spec.Describe = func(out *stage.Info, in []stage.Info) error {
		names := in[0].Columns
		if len(names) == 0 {
			return nil
		}
		if highest >= len(names) {
			return fmt.Errorf("there is no column %d: the %d columns, counting from 0, are %q", highest, len(names), names)
		}
		for _, c := range columns {
			out.Columns = append(out.Columns, names[c])
		}
		return nil
	}
	seen := 0 // rows, for the message of an error
	spec.Pure, spec.State = true, stage.Remember(&seen)
	return stage.Map(s, spec, func(_ context.Context, in event.Batch[event.Row], out []T) error {
		for i, row := range in.Values {
			if highest >= len(row) {
				return fmt.Errorf("row %d has no column %d: it has %d columns, counting from 0", seen+i, highest, len(row))
			}
			out[i] = pick(row)
		}
		seen += in.Len()
		return nil
	})
}
