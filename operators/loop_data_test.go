package operators_test

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

const latency = 50 * time.Millisecond

type execution struct{ size, price float64 }

// trader leans against each move of more than a dollar from its
// last fill, with one order out at a time. So each fill changes the next order.
type trader struct {
	position, anchor float64
	waiting          bool
}

func (s *trader) decide(price float64) (size float64) {
	switch {
	case s.waiting:
	case price > s.anchor+1:
		size = -1 - s.position/4
	case price < s.anchor-1:
		size = 1 - s.position/4
	}
	s.waiting = s.waiting || size != 0
	return size
}

func (s *trader) filled(f execution) { *s = trader{position: s.position + f.size, anchor: f.price} }

var strategy = Part[trader, float64, execution, float64]{
	OnInput: func(s *trader, e sample, send func(float64) error) error {
		if size := s.decide(e.Value); size != 0 {
			return send(size)
		}
		return nil
	},
	OnMessage: func(s *trader, e event.Event[execution], _ func(float64) error) error {
		s.filled(e.Value)
		return nil
	},
}

// exchange fills an order at the last price when it arrives.
var exchange = Part[float64, float64, float64, execution]{
	OnInput: func(last *float64, e sample, _ func(execution) error) error {
		*last = e.Value
		return nil
	},
	OnMessage: func(last *float64, e sample, send func(execution) error) error {
		return send(execution{e.Value, *last})
	},
}

// simulate is the same two with no queue: it looks each fill up, and then skips to
// the first trade after the strategy has heard of it.
func simulate(index []event.Index, prices []float64) (orders []sample, fills []event.Event[execution]) {
	firstAfter := func(at event.Index) int {
		i, _ := slices.BinarySearch(index, at+1)
		return i
	}
	var s trader
	for i := 0; i < len(index); {
		size := s.decide(prices[i])
		if size == 0 {
			i++
			continue
		}
		orders = append(orders, sample{Index: index[i], Value: size})
		arrives := index[i] + event.Index(latency)
		if arrives > index[len(index)-1] {
			break
		}
		fill := execution{size, prices[firstAfter(arrives)-1]}
		fills = append(fills, event.Event[execution]{Index: arrives, Value: fill})
		s.filled(fill)
		i = firstAfter(arrives + event.Index(latency))
	}
	return orders, fills
}

func deribitDay(t testing.TB) *sink.Collected[float64] {
	const path = "../../shared/data/deribit_btc_trades.csv"
	if _, err := os.Stat(path); err != nil {
		t.Skip("the Deribit day is absent:", err)
	}
	p := stage.NewPipeline()
	day := sink.Collect(source.CSV(p, path, "price"))
	require.NoError(t, p.Run(t.Context()))
	return day
}

func TestALoopOverTheDeribitDayEqualsASequentialSimulation(t *testing.T) {
	day := deribitDay(t)
	wantOrders, wantFills := simulate(day.Index(), day.Values())
	require.Greater(t, len(wantFills), 100)
	t.Logf("%d trades, %d orders, %d fills", len(day.Index()), len(wantOrders), len(wantFills))
	inEveryCut(func(p pipeline) {
		sent, filled := Loop(source.Indexed(p, day.Values(), day.Index(), source.Times()), strategy, exchange, latency)
		orders, fills := sink.Collect(sent), sink.Collect(filled)
		require.NoError(t, p.Run(t.Context()))
		require.Equal(t, wantOrders, slices.Collect(orders.All()))
		require.Equal(t, wantFills, slices.Collect(fills.All()))
	})
}

// BenchmarkLoop runs the Deribit day through a Loop, and through a Scan of the
// strategy alone, which is the speed of stored data.
func BenchmarkLoop(b *testing.B) {
	day := deribitDay(b)
	for name, wire := range map[string]func(floats){
		"Loop": func(s floats) { sink.Discard(second(Loop(s, strategy, exchange, latency))) },
		"Scan": func(s floats) {
			sink.Discard(Scan(s, trader{}, func(s *trader, e sample) (float64, bool) {
				size := s.decide(e.Value)
				return size, size != 0
			}))
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				p := stage.NewPipeline()
				wire(source.Indexed(p, day.Values(), day.Index(), source.Times()))
				require.NoError(b, p.Run(b.Context()))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(day.Index())), "ns/event")
		})
	}
}
