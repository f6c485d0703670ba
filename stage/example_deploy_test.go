package stage_test

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

type (
	accountV1 struct{ Euros float64 }
	account   struct{ Cents int64 }
)

// balances keeps a state S for each customer, under a name.
func balances[S any](p *stage.Pipeline, name string, add func(*S, int64), cents ...int64) {
	payments := make(chan event.Keyed[string, int64], len(cents))
	for _, amount := range cents {
		payments <- event.Keyed[string, int64]{Key: "c1", Value: amount}
	}
	close(payments)
	states := operators.ScanByKey(source.Values(p, payments, nil), nil, func(s *S, e event.Event[int64]) (string, bool) {
		add(s, e.Value)
		return fmt.Sprintf("%+v", *s), true
	})
	sink.Func(states.Named(name), func(e event.Event[event.Keyed[string, string]]) error {
		fmt.Println(e.Value.Value)
		return nil
	})
}

// afterVersion1 calls f with a folder in which the first version has run.
func afterVersion1(f func(dir string) error) {
	dir, err := os.MkdirTemp("", "deploy")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	p := stage.NewPipeline(stage.Checkpoints(dir, time.Minute))
	balances(p, "totals", func(a *accountV1, cents int64) { a.Euros += float64(cents) / 100 }, 250)
	if err := p.Run(context.Background()); err != nil {
		panic(err)
	}
	if err := f(dir); err != nil {
		panic(err)
	}
}

func addCents(a *account, cents int64) { a.Cents += cents }

func ExampleConvert() {
	afterVersion1(func(dir string) error {
		p := stage.NewPipeline(stage.Checkpoints(dir, time.Minute),
			stage.Renamed("totals", "balances"),
			stage.Convert(func(old accountV1) (account, error) {
				return account{Cents: int64(old.Euros*100 + 0.5)}, nil
			}))
		balances(p, "balances", addCents, 100)
		return p.Run(context.Background())
	})
	// Output:
	// {Euros:2.5}
	// {Cents:350}
}

func ExampleAbandon() {
	afterVersion1(func(dir string) error {
		p := stage.NewPipeline(stage.Checkpoints(dir, time.Minute), stage.Abandon("totals"))
		balances(p, "totals", addCents, 100)
		return p.Run(context.Background())
	})
	// Output:
	// {Euros:2.5}
	// {Cents:100}
}

func ExamplePipeline_DryRun() {
	afterVersion1(func(dir string) error {
		p := stage.NewPipeline(stage.Checkpoints(dir, time.Minute))
		balances(p, "totals", func(*struct{ Euros, Fees float64 }, int64) {})
		fates, err := p.DryRun(context.Background())
		fmt.Print(fates)
		return err
	})
	// Output:
	// {Euros:2.5}
	// keeps        Values
	// converts     ScanByKey "totals"
	// keeps        Func
}

func ExampleInspect() {
	afterVersion1(func(dir string) error {
		saved, err := stage.Inspect(context.Background(), stage.Folder(dir))
		for _, s := range saved.Stages {
			fmt.Println(s.Name, s.Keys)
		}
		return err
	})
	// Output:
	// {Euros:2.5}
	// Values 0
	// ScanByKey "totals" 1
	// Func 0
}
