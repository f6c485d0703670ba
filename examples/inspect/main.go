// Inspect shows what a folder of checkpoints holds: its stages, keys, sizes, positions
// and times. The program that owns the folder may be running.
//
//	go run ./examples/inspect [-json] folder
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/braid/braid/stage"
)

func main() {
	asJSON := flag.Bool("json", false, "print JSON in place of a table")
	flag.Parse()
	if err := run(os.Stdout, flag.Args(), *asJSON); err != nil {
		fmt.Fprintln(os.Stderr, "inspect:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, args []string, asJSON bool) error {
	if len(args) != 1 {
		return errors.New("give it one folder of checkpoints")
	}
	saved, err := stage.Inspect(context.Background(), stage.Folder(args[0]))
	if err != nil {
		return err
	}
	if asJSON {
		return json.NewEncoder(out).Encode(saved)
	}
	_, err = fmt.Fprint(out, saved)
	return err
}
