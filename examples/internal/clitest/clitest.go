// Package clitest runs the examples in their tests.
package clitest

import (
	"compress/gzip"
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/examples/internal/cli"
)

// Result is what a run printed, and its exit status.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Run runs a program with the given standard input.
func Run(t *testing.T, program cli.Program, stdin string, args ...string) Result {
	var stdout, stderr strings.Builder
	status := program.Run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return Result{stdout.String(), stderr.String(), status}
}

// Data returns the path of a file of real data, for a test in an example's
// folder. It skips the test if the file is absent.
func Data(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join("..", "..", "..", "shared", "data", name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("the real data is absent: %v", err)
	}
	return path
}

// Matches holds a clean run's CSV equal to a gzipped file of so many rows, whose
// times are milliseconds since 1970. Columns in tolerance may differ by so much.
func (r Result) Matches(t *testing.T, path string, rows int, tolerance map[string]float64) {
	t.Helper()
	require.Zero(t, r.Status, r.Stderr)
	got, err := csv.NewReader(strings.NewReader(r.Stdout)).ReadAll()
	require.NoError(t, err)
	f, err := os.Open(path)
	require.NoError(t, err)
	defer func() { _ = f.Close() }()
	z, err := gzip.NewReader(f)
	require.NoError(t, err)
	want, err := csv.NewReader(z).ReadAll()
	require.NoError(t, err)

	require.Equal(t, []int{rows, rows}, []int{len(want) - 1, len(got) - 1})
	require.Equal(t, append([]string{"time"}, want[0][1:]...), got[0])
	number := func(s string) float64 {
		v, err := strconv.ParseFloat(s, 64)
		require.NoError(t, err)
		return v
	}
	for i := 1; i <= rows; i++ {
		require.Equal(t, time.UnixMilli(int64(number(want[i][0]))).UTC().Format(time.RFC3339Nano), got[i][0])
		for j := 1; j < len(want[i]); j++ {
			name, w, g := want[0][j], want[i][j], got[i][j]
			if near := math.Abs(number(w)-number(g)) <= tolerance[name]; !near && w != g {
				require.Failf(t, "wrong value", "row %d, %s: want %s, got %s", i, name, w, g)
			}
		}
	}
}
