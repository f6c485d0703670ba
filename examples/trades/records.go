package main

import (
	"context"
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

type (
	trade struct{ Price, Quantity float64 }
	quote struct{ Bid, Ask float64 }
	row   struct {
		Ticker                    string
		Price, Quantity, Bid, Ask float64
	}
)

func readTrade(r *source.Record) (event.Keyed[string, trade], error) {
	return event.Keyed[string, trade]{Key: r.Text("ticker"), Value: trade{r.Float("price"), r.Float("quantity")}}, nil
}

func readQuote(r *source.Record) (event.Keyed[string, quote], error) {
	return event.Keyed[string, quote]{Key: r.Text("ticker"), Value: quote{r.Float("bid"), r.Float("ask")}}, nil
}

// indexed refuses files that have no times, which would be joined by row number.
func indexed[T any](s stage.Stream[T]) stage.Stream[T] {
	check := func(out *stage.Info, _ []stage.Info) error {
		if out.Kind == event.Positional {
			return errors.New("the trades have no times: name their column with -index")
		}
		return nil
	}
	return stage.Map(s, stage.Spec{Name: "Check", Describe: check}, func(_ context.Context, in event.Batch[T], out []T) error {
		copy(out, in.Values)
		return nil
	})
}

// toRow needs no case for a trade with no quote: its bid and ask are NaN.
func toRow(v event.Keyed[string, operators.Match[trade, quote]]) row {
	t, q := v.Value.Left, v.Value.Right
	return row{v.Key, t.Price, t.Quantity, q.Bid, q.Ask}
}
