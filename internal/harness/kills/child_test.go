package kills

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// phase is what the job's process is doing. It prints each as it begins.
type phase byte

const (
	restoring phase = 'r' // from the start of Run until the checkpoint is loaded, or the first begins
	copying   phase = 'c' // the stages are being saved
	writing   phase = 'w' // files are synced, and the checkpoint is written
	running   phase = 'n' // between checkpoints
)

var phases = []phase{restoring, copying, writing, running}

func (p phase) String() string {
	return map[phase]string{restoring: "restoring", copying: "copying the state", writing: "writing a checkpoint", running: "running"}[p]
}

func (p phase) announce(context.Context) error {
	_, err := os.Stdout.Write([]byte{byte(p)})
	return err
}

// TestMain lets the test binary serve as the job's process.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "-job" {
		goleak.VerifyTestMain(m)
		return
	}
	if err := runJob(context.Background(), os.Args[2], os.Args[3]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(failed)
	}
}

// failed is the exit status after an error. A killed process has 1 on Windows, and
// none elsewhere.
const failed = 2

func runJob(ctx context.Context, in, out string) error {
	// Small batches spread a short input over many checkpoints.
	p := stage.NewPipeline(stage.Checkpoints(filepath.Join(out, "state"), 2*time.Millisecond), stage.BatchSize(64))
	announcing := stage.Commit{Prepare: copying.announce, Sync: writing.announce, Done: running.announce}
	if out[len(out)-1]%2 == 0 { // the folders are numbered, so the cuts of every other job hold the stages
		p.JoinCheckpoints("phases", stage.Stateless(), announcing)
	} else {
		spec := stage.Spec{State: stage.Stateless(), Commit: announcing}
		stage.Sink(source.Slice(p, []int{}), spec, func(context.Context, *stage.Reader[int]) error { return nil })
	}
	wire(p, in, out)
	if err := restoring.announce(ctx); err != nil {
		return err
	}
	return p.Run(ctx)
}
