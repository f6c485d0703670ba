package rolls

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
	_ "time/tzdata"

	"go.uber.org/goleak"

	"github.com/braid/braid/connectors/parquet"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// TestMain lets the test binary serve as the job's process.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "-job" {
		goleak.VerifyTestMain(m)
		return
	}
	if err := runJob(os.Args[2], os.Args[3]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(failed)
	}
}

// failed is the exit status after an error. A killed process has 1 on Windows, and none elsewhere.
const failed = 2

// phase is what the job's process is doing. It prints each as it begins.
type phase byte

var phases = map[phase]string{'r': "restoring", 's': "saving", 'w': "syncing", 'p': "publishing", 'n': "running"}

func (p phase) announce(context.Context) error {
	_, err := os.Stdout.Write([]byte{byte(p)})
	return err
}

func runJob(state, out string) error {
	ctx := context.Background()
	p := stage.NewPipeline(stage.Checkpoints(state, 3*time.Millisecond), stage.BatchSize(64))
	announcing := func(name string, commit stage.Commit) {
		spec := stage.Spec{Name: name, State: stage.Stateless(), Commit: commit}
		stage.Sink(source.Slice(p, []int{}), spec, func(context.Context, *stage.Reader[int]) error { return nil })
	}
	// The steps of a commit go through the sinks in the order of wiring.
	announcing("First", stage.Commit{Prepare: phase('s').announce, Sync: phase('w').announce, Done: phase('p').announce})
	if err := wire(p, out, time.Millisecond); err != nil {
		return err
	}
	announcing("Last", stage.Commit{Done: phase('n').announce})
	if err := phase('r').announce(ctx); err != nil {
		return err
	}
	return p.Run(ctx)
}

const rows = 20_000

type trade struct {
	ID     int
	Symbol string
	Price  float64
	Note   *string
}

// tradeAt makes up a trade for every other second of a night in which New York repeats an hour.
func tradeAt(i int) (event.Index, trade) {
	t := trade{ID: i, Symbol: fmt.Sprint("S", i*i%37), Price: 100 + float64(i*7919%1000)/8}
	if i%3 == 0 {
		t.Note = new("a \"note\",\nof two lines")
	}
	return event.Index(time.Date(2024, 11, 3, 1, 20, 2*i, 0, time.UTC).UnixNano()), t
}

// wire writes the trades in each format. The source rests now and then, so that a run has many checkpoints.
func wire(p *stage.Pipeline, out string, rest time.Duration) error {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		return err
	}
	config := stage.SourceConfig{Name: "Trades", Kind: event.Times, Stored: true}
	trades := stage.Resumable(p, config, func(_ context.Context, e *stage.Emitter[trade], place *stage.Place[int]) error {
		for next, _ := place.Restored(); next < rows; next++ {
			if err := e.Emit(tradeAt(next)); err != nil {
				return err
			}
			if place.Set(next + 1); next%100 == 0 {
				time.Sleep(rest)
			}
		}
		return nil
	})
	const hive = "date=2006-01-02/hour=15/trades"
	sink.CSV(trades, filepath.Join(out, "csv"), sink.RollHourly(zone, hive+".csv"), sink.RollAtSize(40_000))
	sink.JSONL(trades, filepath.Join(out, "jsonl"), sink.RollDaily(zone, "2006-01-02.jsonl.gz"))
	parquet.Write(trades, filepath.Join(out, "parquet"), parquet.RollHourly(zone, hive+".parquet"))
	parquet.Write(trades, filepath.Join(out, "sized", "trades.parquet"), parquet.RollAtSize(80_000))
	return nil
}
