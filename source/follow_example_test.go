package source_test

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// logFolders makes the folders log and archive in a temporary one, which is to be removed.
func logFolders() (root string) {
	root, err := os.MkdirTemp("", "braid")
	if err == nil {
		err = errors.Join(os.Mkdir(filepath.Join(root, "log"), 0o700), os.Mkdir(filepath.Join(root, "archive"), 0o700))
	}
	if err != nil {
		log.Fatal(err)
	}
	return root
}

func writeLog(path string, text []byte) {
	if err := os.WriteFile(path, text, 0o600); err != nil {
		log.Fatal(err)
	}
}

// printUntil prints lines, and suspends the pipeline at the last.
func printUntil(p *stage.Pipeline, lines stage.Stream[string], last string) {
	sink.Func(lines, func(e event.Event[string]) error {
		fmt.Println(e.Value)
		if e.Value == last {
			p.Suspend()
		}
		return nil
	})
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func ExampleRotatedTo() {
	root := logFolders()
	defer func() { _ = os.RemoveAll(root) }()
	path := filepath.Join(root, "log", "app.log")
	run := func(last string) {
		p := stage.NewPipeline(stage.Checkpoints(filepath.Join(root, "state"), time.Minute))
		lines := source.Lines(p, path, source.Follow(), source.RotatedTo("../archive"))
		printUntil(p, lines, last)
	}
	writeLog(path, []byte("one\ntwo\n"))
	run("two")

	// While the service is down, the log grows and is rotated to the other folder.
	writeLog(filepath.Join(root, "archive", "app.log.1"), []byte("one\ntwo\nthree\n"))
	writeLog(path, []byte("four\n"))
	run("four")
	// Output:
	// one
	// two
	// three
	// four
}

func ExampleDecompress() {
	root := logFolders()
	defer func() { _ = os.RemoveAll(root) }()
	path := filepath.Join(root, "log", "app.log")
	run := func(last string) {
		p := stage.NewPipeline(stage.Checkpoints(filepath.Join(root, "state"), time.Minute))
		lines := source.Lines(p, path, source.Follow(), source.Decompress(".zz", zlib.NewReader))
		printUntil(p, lines, last)
	}
	writeLog(path, []byte("one\ntwo\n"))
	run("two")

	// While the service is down, the log grows, and is rotated and compressed.
	var packed bytes.Buffer
	z := zlib.NewWriter(&packed)
	_, err := z.Write([]byte("one\ntwo\nthree\n"))
	if err := errors.Join(err, z.Close()); err != nil {
		log.Fatal(err)
	}
	writeLog(path+".1.zz", packed.Bytes())
	writeLog(path, []byte("four\n"))
	run("four")
	// Output:
	// one
	// two
	// three
	// four
}
