package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/examples/internal/clitest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func parse(t *testing.T, text string) [][]string {
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	return records
}

func number(t *testing.T, text string) float64 {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

// requirePlain holds a run on two files equal to the plain computation.
func requirePlain(t *testing.T, fileA, fileB string, s strategy, rows int) {
	got := clitest.Run(t, program, "", "-window", fmt.Sprint(s.window), "-entry", fmt.Sprint(s.entry), "-exit", fmt.Sprint(s.exit),
		"-stake", fmt.Sprint(s.stake), "-fee", fmt.Sprint(s.fee), fileA, fileB)
	require.Zero(t, got.Status, got.Stderr)
	times, a, b := align(readTicks(t, fileA), readTicks(t, fileB))
	want, records := simulate(a, b, s), parse(t, got.Stdout)
	require.Equal(t, []string{"time", "a", "b", "z", "units_a", "units_b", "equity"}, records[0])
	require.Equal(t, []int{rows, rows}, []int{len(want.rows), len(records) - 1})
	require.Greater(t, want.trades, 20.0)

	for i, r := range records[1:] {
		same := r[0] == time.UnixMilli(times[i]).UTC().Format(time.RFC3339Nano)
		for j, w := range want.rows[i] {
			x := number(t, r[j+1])
			same = same && (math.Abs(x-w) <= 1e-6 || math.IsNaN(x) && math.IsNaN(w))
		}
		if !same {
			require.Failf(t, "wrong row", "row %d is %v, want %v", i, r, want.rows[i])
		}
	}
	line := fmt.Sprintf("%.2f %.2f %.2f %.0f %.4f", want.rows[rows-1][5], want.maxDrawdown, want.fees, want.trades, want.sharpe)
	assert.Contains(t, strings.Join(strings.Fields(got.Stderr), " "), line)
}

func TestARealDayOfTrades(t *testing.T) {
	btc, eth := clitest.Data(t, "deribit_btc_trades.csv"), clitest.Data(t, "deribit_eth_trades.csv")
	requirePlain(t, btc, eth, strategy{window: 200, entry: 2, exit: 0.5, stake: 10_000, fee: 0.0001}, 43340)
}

func TestMadeUpFeedsOnDifferentClocks(t *testing.T) {
	rng, level := rand.New(rand.NewPCG(1, 2)), 100.0
	texts := [2]string{"timestamp,price\n", "timestamp,price\n"}
	for i := range int64(1001) {
		level += rng.NormFloat64() / 4
		texts[i%2] += fmt.Sprintf("%d,%.3f\n", 1_700_000_000_000+1000*i, level+rng.NormFloat64())
	}
	paths := [2]string{filepath.Join(t.TempDir(), "a.csv"), filepath.Join(t.TempDir(), "b.csv")}
	for i, path := range paths {
		require.NoError(t, os.WriteFile(path, []byte(texts[i]), 0o600))
	}
	requirePlain(t, paths[0], paths[1], strategy{window: 30, entry: 1.5, exit: 0.25, stake: 500, fee: 0.002}, 1000)
}

// reportLines returns the lines of a report that hold numbers.
func reportLines(t *testing.T, args ...string) []string {
	got := clitest.Run(t, program, "", args...)
	require.Zero(t, got.Status, got.Stderr)
	return regexp.MustCompile(`(?m)^( +-?[\d.]+){10}$`).FindAllString(got.Stdout, -1)
}

func TestASweepEqualsItsRunsOneByOne(t *testing.T) {
	var want []string
	for _, window := range []string{"50", "300"} {
		for _, entry := range []string{"1.5", "2.5"} {
			want = append(want, reportLines(t, "-window", window, "-entry", entry)...)
		}
	}
	require.Len(t, slices.Compact(slices.Clone(want)), 4)
	out := filepath.Join(t.TempDir(), "curves.csv")
	assert.Equal(t, want, reportLines(t, "-sweep", "window=50,300", "-sweep", "entry=1.5, 2.5", "-out", out))

	text, err := os.ReadFile(out)
	require.NoError(t, err)
	records := parse(t, string(text))
	assert.Equal(t, []string{"time", "window=50 entry=1.5", "window=50 entry=2.5", "window=300 entry=1.5", "window=300 entry=2.5"}, records[0])
	for i, line := range want {
		assert.Equal(t, strings.Fields(line)[5], fmt.Sprintf("%.2f", number(t, records[len(records)-1][i+1])))
	}
}

func TestPlots(t *testing.T) {
	for label, args := range map[string][]string{"entry band": nil, "fee=0.001": {"-sweep", "fee=0,0.001"}} {
		path := filepath.Join(t.TempDir(), "equity.svg")
		require.NotEmpty(t, reportLines(t, append(args, "-plot", path)...))
		picture, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Contains(t, string(picture), "Equity, after fees")
		assert.Contains(t, string(picture), label)
	}
}

func TestWrongArguments(t *testing.T) {
	for args, message := range map[string]string{
		"one.csv":                     "two files or none",
		"-window 2":                   "at least 3 rows",
		"-exit 3":                     "below -entry 2",
		"-stake NaN":                  "-stake NaN",
		"-fee 5":                      "must be a fraction",
		"-sweep window":               "flag=a,b,c",
		"-sweep column=a":             "can be swept",
		"-sweep window=10,x":          `"x" is no value for -window`,
		"-sweep entry=2,0.1":          "below -entry 0.1",
		"-sweep fee=0 -sweep fee=0.1": "at once",
		"-sweep window=" + strings.Repeat("5,", maxTrials) + "5": "more than 256",
	} {
		got := clitest.Run(t, program, "", strings.Fields(args)...)
		assert.Equal(t, 2, got.Status, args)
		assert.Contains(t, got.Stderr, message)
	}
}
