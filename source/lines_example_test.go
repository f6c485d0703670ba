package source_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleLines() {
	p := stage.NewPipeline()
	lines := source.Lines(p, "testdata/logs/app-1.log")
	sink.CSVTo(operators.Keep(lines, func(line string) bool { return strings.Contains(line, "ERROR") }), os.Stdout)
	fmt.Println(p.Run(context.Background()))
	// Output:
	// value
	// 2024-03-14T09:00:02Z ERROR the disk is full
	// <nil>
}

func ExampleLinesFunc() {
	p := stage.NewPipeline()
	messages := source.LinesFunc(p, "testdata/logs/app-*.log", func(line string) (time.Time, string, error) {
		stamp, message, _ := strings.Cut(line, " ")
		at, err := time.Parse(time.RFC3339, stamp)
		return at, message, err
	})
	sink.CSVTo(messages, os.Stdout)
	fmt.Println(p.Run(context.Background()))
	// Output:
	// time,value
	// 2024-03-14T09:00:00Z,INFO started
	// 2024-03-14T09:00:02Z,ERROR the disk is full
	// 2024-03-15T09:00:00Z,INFO started again
	// <nil>
}

func ExampleFromFiles() {
	p := stage.NewPipeline()
	lines := source.Lines(p, "app", source.FromFiles("testdata/logs/app-2.log", "testdata/logs/app-1.log"))
	sink.CSVTo(operators.Take(lines, 2), os.Stdout)
	fmt.Println(p.Run(context.Background()))
	// Output:
	// value
	// 2024-03-15T09:00:00Z INFO started again
	// 2024-03-14T09:00:00Z INFO started
	// <nil>
}

func ExampleOnGap() {
	p := stage.NewPipeline()
	lines := source.Lines(p, "testdata/logs/app-2.log", source.Follow(),
		source.OnGap(func(gap *source.FileError) { fmt.Println(gap) }))
	sink.Func(lines, func(e event.Event[string]) error {
		fmt.Println(e.Value)
		p.Drain() // a followed file has no end of its own
		return nil
	})
	fmt.Println(p.Run(context.Background()))
	// Output:
	// 2024-03-15T09:00:00Z INFO started again
	// <nil>
}
