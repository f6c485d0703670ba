package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/examples/internal/clitest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestARealDayOfTrades(t *testing.T) {
	clitest.Run(t, program, "", "-every", "1m", "-column", "price", clitest.Data(t, "deribit_btc_trades.csv")).
		Matches(t, clitest.Data(t, "want_bars_btc_1m.csv.gz"), 1227, nil)
}

const evening = "time,price\n2024-03-14 22:30,1\n2024-03-14 23:30,2\n"

func TestWidthsAndZones(t *testing.T) {
	for want, args := range map[string][]string{
		"2024-03-15T00:00:00Z,1,2,1,2\n":                               {"-every", "day"},
		"2024-03-14T23:00:00Z,1,2,1,2\n":                               {"-every", "day", "-zone", "Europe/Berlin"},
		"2024-03-14T23:00:00Z,1,1,1,1\n2024-03-15T23:00:00Z,2,2,2,2\n": {"-every", "day", "-zone", "Europe/Berlin", "-file-zone", "UTC"},
		"2024-03-18T00:00:00Z,1,2,1,2\n":                               {"-every", "week"},
		"2024-03-31T22:00:00Z,1,2,1,2\n":                               {"-every", "month", "-zone", "Europe/Berlin"},
		"2,1,2,1,2\n":                                                  {"-every", "2", "-no-index"},
	} {
		got := clitest.Run(t, program, evening, append(args, "-")...)
		assert.Equal(t, clitest.Result{Stdout: "time,open,high,low,close\n" + want}, got, args)
	}
}

func TestANumberIsNoWidthForTimes(t *testing.T) {
	for _, every := range []string{"60", "fortnight"} {
		got := clitest.Run(t, program, evening, "-every", every, "-")
		assert.NotZero(t, got.Status)
		assert.Contains(t, got.Stderr, "such as")
	}
}

func TestPlot(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bars.html")
	require.Zero(t, clitest.Run(t, program, evening, "-every", "1h", "-plot", path, "-").Status)
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Contains(t, string(page), "price in 1h bars")
}
