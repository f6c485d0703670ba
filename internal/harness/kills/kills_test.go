package kills

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/stage"
)

var (
	kills = flag.Int("kills", 12, "how many times TestKills kills the job")
	seed  = flag.Uint64("seed", 1, "chooses the moments of the kills")
)

const rows = 15_000

// Real processes need real time, so this test sleeps. No result depends on it.
func TestKills(t *testing.T) {
	in, clean := t.TempDir(), t.TempDir()
	require.NoError(t, writeInputs(in, rows))
	p := stage.NewPipeline()
	wire(p, in, clean)
	require.NoError(t, p.Run(t.Context()))

	k := killer{t: t, in: in, rng: rand.New(rand.NewPCG(*seed, 0)), lasts: map[phase]time.Duration{}, hits: map[phase]int{}}
	jobs := 0
	for ; k.killed < *kills; jobs++ {
		out := t.TempDir()
		added := map[string]int{}
		for !k.attempt(out) {
			for _, name := range outputs {
				if k.rng.IntN(2) == 0 {
					added[name] += addOtherRow(t, filepath.Join(out, name))
				}
			}
		}
		for _, name := range outputs {
			requireSameBytes(t, filepath.Join(clean, name), filepath.Join(out, name), added[name])
		}
		require.NoError(t, os.RemoveAll(out))
	}
	t.Logf("%d kills in %d jobs, by phase: %v", k.killed, jobs, k.hits)
	if *kills >= 100 {
		require.Len(t, k.hits, len(phases), "a phase was never hit")
	}
}

const otherRow = `{"by":"another program"}` + "\n"

// addOtherRow appends to a file that has begun, and returns how many rows it added.
func addOtherRow(t *testing.T, path string) int {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return 0
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	_, err = f.WriteString(otherRow)
	require.NoError(t, errors.Join(err, f.Close()))
	return 1
}

// requireSameBytes compares two files, of which the second has so many other rows too.
func requireSameBytes(t *testing.T, wantPath, gotPath string, others int) {
	want, err := os.ReadFile(wantPath)
	require.NoError(t, err)
	require.Greater(t, bytes.Count(want, []byte("\n")), rows/50, wantPath)
	got, err := os.ReadFile(gotPath)
	require.NoError(t, err)
	require.Equal(t, others, bytes.Count(got, []byte(otherRow)), "other rows in %s", gotPath)
	got = bytes.ReplaceAll(got, []byte(otherRow), nil)
	wantLines, gotLines := strings.Split(string(want), "\n"), strings.Split(string(got), "\n")
	for i := range min(len(wantLines), len(gotLines)) {
		if wantLines[i] != gotLines[i] {
			require.Equal(t, wantLines[i], gotLines[i], "line %d of %s", i+1, gotPath)
		}
	}
	require.Equal(t, len(wantLines), len(gotLines), "lines of %s", gotPath)
}

// killer starts the job's process, and kills it until it has done so often enough.
type killer struct {
	t      *testing.T
	in     string
	rng    *rand.Rand
	lasts  map[phase]time.Duration // how long each phase last took
	killed int
	hits   map[phase]int // the kills, by the phase that was last announced
}

// attempt runs one process, and reports whether it finished the job. It aims at a
// random moment of a random phase, after up to two checkpoints.
func (k *killer) attempt(out string) (finished bool) {
	ctx, cancel := context.WithTimeout(k.t.Context(), time.Minute)
	defer cancel()
	self, err := os.Executable()
	require.NoError(k.t, err)
	cmd := exec.CommandContext(ctx, self, "-job", k.in, out)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	require.NoError(k.t, err)
	require.NoError(k.t, cmd.Start())

	target, spared := phases[k.rng.IntN(len(phases))], k.rng.IntN(3)
	if target == restoring {
		spared = 0
	}
	var current phase
	var began time.Time
	for announced := bufio.NewReader(stdout); ; {
		next, err := announced.ReadByte()
		if err != nil {
			break
		}
		if spared >= 0 && current != 0 {
			k.lasts[current] = time.Since(began)
		}
		current, began = phase(next), time.Now()
		if current != target || k.killed == *kills {
			continue
		}
		if spared == 0 {
			time.Sleep(time.Duration(k.rng.Float64() * float64(k.lasts[target])))
			_ = cmd.Process.Kill() // it may have finished
		}
		spared--
	}

	err = cmd.Wait()
	require.NoError(k.t, ctx.Err(), "the job hangs")
	require.Less(k.t, cmd.ProcessState.ExitCode(), failed, "after %d kills: %s", k.killed, &stderr)
	if err != nil {
		k.killed++
		k.hits[current]++
	}
	return err == nil
}
