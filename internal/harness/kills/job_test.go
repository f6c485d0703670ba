package kills

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

type price = event.Keyed[string, float64]

// outputs are the files that the job writes.
var outputs = []string{"spreads.csv", "bars.csv", "bursts.jsonl", "pairs.csv", "echoes.csv", "levels.csv"}

// wire reads trades and quotes from one folder, and writes the outputs to another.
func wire(p *stage.Pipeline, in, out string) {
	trades := source.CSVFunc(p, filepath.Join(in, "trades.csv"), decodePrice)
	quotes := source.JSONLFunc(p, filepath.Join(in, "quotes.jsonl"), decodePrice, source.Lateness(time.Second))

	spreads := operators.MapValues(operators.AsOfByKey(trades, quotes), func(m operators.Match[float64, float64]) float64 {
		return m.Left - m.Right
	})
	sink.CSV(operators.ApplyByKey(spreads, window.RollingStd(20)), filepath.Join(out, outputs[0]), sink.Append())

	smooth := operators.ApplyByKey(trades, window.EwMean(window.BySpan(9)))
	sink.CSV(operators.ResampleByKey(smooth, operators.Every(10*time.Second), window.OHLC()), filepath.Join(out, outputs[1]), sink.Append())

	sink.JSONL(bursts(trades), filepath.Join(out, outputs[2]), sink.Append())
	sink.CSV(operators.JoinWithin(trades, quotes, 100*time.Millisecond, 200*time.Millisecond), filepath.Join(out, outputs[3]), sink.Append())

	// These keys are enough to lie in files of their own, which are compacted.
	levels := operators.KeyBy(trades, func(t price) (string, float64) { return fmt.Sprintf("%s %.1f", t.Key, t.Value), t.Value })
	sink.CSV(operators.ApplyByKey(levels, window.RollingMean(64, window.ZeroPad())), filepath.Join(out, outputs[5]), sink.Append())

	// The delayed events wait on an edge, so a checkpoint must hold that too.
	echoes := operators.Merge(trades, operators.Delay(trades, time.Minute))
	echoed := operators.Map(echoes, func(t event.Tagged[price]) float64 { return t.Value.Value })
	sink.CSV(operators.Resample(echoed, operators.ByCount(37), window.ExpandingMean()), filepath.Join(out, outputs[4]), sink.Append())
}

func decodePrice(r *source.Record) (price, error) {
	return price{Key: r.Text("symbol"), Value: r.Float("price")}, nil
}

type burst struct {
	Trades int
	Sum    float64
	Due    event.Index
}

// bursts totals each symbol's trades until it has had none for a second.
func bursts(trades stage.Stream[price]) stage.Stream[event.Keyed[string, burst]] {
	type key = operators.Key[string, burst, burst]
	return operators.ProcessByKey(trades, operators.Handlers[string, burst, float64, burst]{
		OnEvent: func(k *key, e event.Event[float64]) error {
			k.CancelTimer(k.State.Due)
			k.State = burst{Trades: k.State.Trades + 1, Sum: k.State.Sum + e.Value, Due: e.Index + event.Index(time.Second)}
			k.SetTimer(k.State.Due)
			return nil
		},
		OnTimer: func(k *key, _ event.Index) error {
			k.Emit(k.State)
			k.Forget()
			return nil
		},
	})
}

// writeInputs makes up that many trades and quotes. Times repeat, and the quotes are
// a little out of order.
func writeInputs(dir string, rows int) error {
	rng := rand.New(rand.NewPCG(1, 2))
	at := time.Date(2024, 3, 14, 9, 30, 0, 0, time.UTC)
	symbol := func() string { return fmt.Sprintf("S%02d", rng.IntN(1+rng.IntN(50))) }
	trades, quotes := bytes.NewBufferString("time,symbol,price\n"), new(bytes.Buffer)
	for range rows {
		at = at.Add(time.Duration(rng.IntN(3)) * 20 * time.Millisecond)
		early := at.Add(-time.Duration(rng.IntN(500)) * time.Millisecond)
		fmt.Fprintf(trades, "%s,%s,%.2f\n", at.Format(time.RFC3339Nano), symbol(), 100+rng.NormFloat64())
		fmt.Fprintf(quotes, `{"time":%q,"symbol":%q,"price":%.2f}`+"\n", early.Format(time.RFC3339Nano), symbol(), 100+rng.NormFloat64())
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "trades.csv"), trades.Bytes(), 0o600),
		os.WriteFile(filepath.Join(dir, "quotes.jsonl"), quotes.Bytes(), 0o600),
	)
}
