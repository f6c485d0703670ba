package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/examples/internal/clitest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const samples = "../../source/testdata/"

func TestARealDayOfTrades(t *testing.T) {
	btc, eth := clitest.Data(t, "deribit_btc_trades.csv"), clitest.Data(t, "deribit_eth_trades.csv")
	clitest.Run(t, program, "", "-column", "price", "-window", "20", btc, eth).
		Matches(t, clitest.Data(t, "want_pairs_btc_eth_w20.csv.gz"), 43340, map[string]float64{"corr": 1e-9})
}

func TestFeedsOnDifferentClocks(t *testing.T) {
	got := clitest.Run(t, program, "time,last\n2024-03-15T06:00:00Z,1000\n2024-03-15T13:31:00Z,1200\n",
		"-window", "2", "-column-b", "last", samples+"same/clean.csv", "-")
	assert.Equal(t, clitest.Result{Stdout: `time,a,b,spread,corr,low,high
2024-03-15T06:00:00Z,1231.75,1000,231.75,NaN,231.75,231.75
2024-03-15T06:30:45Z,1240.5,1000,240.5,NaN,231.75,240.5
2024-03-15T13:31:00Z,1238.125,1200,38.125,-1,38.125,240.5
2024-03-15T20:31:15Z,1242.5,1200,42.5,NaN,38.125,42.5
`}, got)
}

func TestEverySpellingPrintsTheSame(t *testing.T) {
	run := func(path string) clitest.Result {
		return clitest.Run(t, program, "", "-column", "price", "-window", "3", path, path)
	}
	want := run(samples + "same/clean.csv")
	require.Equal(t, 7, strings.Count(want.Stdout, "\n"))
	same, _ := filepath.Glob(samples + "same/*")
	for _, path := range same {
		assert.Equal(t, want, run(path), path)
	}
	for name, hint := range map[string]string{
		"cut-off.csv": "-skip-bad", "day-or-month.csv": "-day-first or -month-first", "newest-first.csv": "-sort",
		"no-such-column.csv": `"last"`, "steps-back.csv": "-lateness", "text-in-number.csv": "line 4",
	} {
		got := run(samples + "refused/" + name)
		assert.Equal(t, 1, got.Status)
		assert.Contains(t, got.Stderr, name)
		assert.Contains(t, got.Stderr, hint)
	}
}

func TestWithNoFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pairs.svg")
	got := clitest.Run(t, program, "", "-plot", path)
	require.Zero(t, got.Status, got.Stderr)
	assert.Less(t, strings.Count(got.Stdout, "\n"), 20)
	assert.Regexp(t, `09:39:\d\d( +-?\d+\.\d+){6}\n`, got.Stdout)
	picture, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Contains(t, string(picture), "Correlation over 20 rows")

	assert.Contains(t, clitest.Run(t, program, "", "-graph").Stdout, "RollingCorr(20)")
}

func TestWrongArguments(t *testing.T) {
	assert.Equal(t, 2, clitest.Run(t, program, "", "one.csv").Status)
	got := clitest.Run(t, program, "", "-window", "0")
	assert.Equal(t, 1, got.Status)
	assert.Contains(t, got.Stderr, "RollingCorr(0)")
}
