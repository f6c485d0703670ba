package rolls

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/stage"
)

var (
	kills = flag.Int("kills", 10, "how many times TestKills kills the job")
	seed  = flag.Uint64("seed", 1, "chooses the moments of the kills")
)

// Real processes need real time, so this test sleeps. No result depends on it.
func TestKills(t *testing.T) {
	clean, p := t.TempDir(), stage.NewPipeline()
	require.NoError(t, wire(p, clean, 0))
	require.NoError(t, p.Run(t.Context()))
	want, _ := readFiles(t, clean)
	for _, name := range []string{"csv/date=2024-11-03/hour=01/trades_0004.csv", "jsonl/2024-11-02.jsonl.gz",
		"parquet/date=2024-11-03/hour=01/trades_0001.parquet", "sized/trades_0002.parquet"} {
		require.Contains(t, slices.Collect(maps.Keys(want)), name)
	}

	k := killer{t: t, rng: rand.New(rand.NewPCG(*seed, 0)), lasts: map[phase]time.Duration{}, hits: map[string]int{}}
	jobs := 0
	for ; k.killed < *kills; jobs++ {
		state, out, seen := t.TempDir(), t.TempDir(), map[string]string{}
		for finished := false; !finished; {
			finished = k.attempt(state, out)
			got, hidden := readFiles(t, out)
			for name, content := range got {
				require.True(t, content == want[name], "after %d kills, %s is not that of a clean run", k.killed, name)
			}
			require.Subset(t, slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(seen)), "a file has gone")
			if seen = got; finished {
				require.Equal(t, len(want), len(got))
				require.Empty(t, hidden)
			}
		}
		if duckdb := os.Getenv("BRAID_DUCKDB"); duckdb != "" {
			readWithDuckDB(t, duckdb, out)
		}
	}
	t.Logf("%d kills in %d jobs of %d files, by phase: %v", k.killed, jobs, len(want), k.hits)
	if *kills >= 100 {
		require.Len(t, k.hits, len(phases), "a phase was never hit")
	}
}

// readFiles returns what the files below dir hold, unzipped, and the names of those that are hidden.
func readFiles(t *testing.T, dir string) (files map[string]string, hidden []string) {
	files = map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if entry.Name()[0] == '.' {
			hidden = append(hidden, name)
			return nil
		}
		if entry.IsDir() {
			return nil
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		if strings.HasSuffix(name, ".gz") {
			z, zerr := gzip.NewReader(bytes.NewReader(content))
			require.NoError(t, zerr, name)
			content, err = io.ReadAll(z)
		}
		files[name] = string(content)
		return err
	}))
	return files, hidden
}

// readWithDuckDB checks each format's rows against the trades, and the Hive folders against the rows.
func readWithDuckDB(t *testing.T, duckdb, out string) {
	var want strings.Builder
	for i := range rows {
		at, v := tradeAt(i)
		fmt.Fprintf(&want, "%d,%d,%s,%d,%t\n", at.Time().Unix(), v.ID, v.Symbol, int(v.Price*8), v.Note != nil)
	}
	const columns = `epoch(time)::bigint, id, symbol, (price*8)::int, note is not distinct from e'a "note",\nof two lines'`
	// New York is four hours behind UTC until six o'clock that night, and then five.
	const inItsFolder = `where epoch(date) + hour::int*3600 = (epoch(time)::bigint//3600 - if(epoch(time) < 1730613600, 4, 5)) * 3600`
	for _, from := range []string{
		`read_csv('csv/**/*.csv', hive_partitioning = true) ` + inItsFolder,
		`read_json('jsonl/*.jsonl.gz')`,
		`read_parquet('parquet/**/*.parquet', hive_partitioning = true) ` + inItsFolder,
		`read_parquet('sized/*')`,
	} {
		cmd := exec.CommandContext(t.Context(), duckdb, "-csv", "-noheader", "-c",
			"set autoinstall_known_extensions = false; select "+columns+" from "+from+" order by id")
		cmd.Dir = out
		got, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", got)
		require.True(t, want.String() == strings.ReplaceAll(string(got), "\r", ""), "%s gives other rows: %.300s", from, got)
	}
}

// killer starts the job's process, and kills it until it has done so often enough.
type killer struct {
	t      *testing.T
	rng    *rand.Rand
	lasts  map[phase]time.Duration // how long each phase last took
	killed int
	hits   map[string]int // the kills, by the phase that was last announced
}

// attempt runs one process, and reports whether it finished the job. It aims at a random
// moment of a random phase, after up to three checkpoints.
func (k *killer) attempt(state, out string) (finished bool) {
	ctx, cancel := context.WithTimeout(k.t.Context(), time.Minute)
	defer cancel()
	self, err := os.Executable()
	require.NoError(k.t, err)
	cmd := exec.CommandContext(ctx, self, "-job", state, out)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	require.NoError(k.t, err)
	require.NoError(k.t, cmd.Start())

	target, spared := slices.Sorted(maps.Keys(phases))[k.rng.IntN(len(phases))], k.rng.IntN(4)
	if target == 'r' {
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
		k.hits[phases[current]]++
	}
	return err == nil
}
