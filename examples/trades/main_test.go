package main

import (
	"encoding/csv"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/examples/internal/clitest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func table(t *testing.T, text string) [][]string {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	return rows
}

func TestTheJoinEqualsThatOfPandas(t *testing.T) {
	answer, err := os.ReadFile(clitest.Data(t, "pandas_asof.csv"))
	require.NoError(t, err)
	result := clitest.Run(t, program, "", clitest.Data(t, "pandas_trades.csv"), clitest.Data(t, "pandas_quotes.csv"))
	require.Zero(t, result.Status, result.Stderr)

	want, got := table(t, string(answer)), table(t, result.Stdout)
	require.Equal(t, []int{28, 28}, []int{len(want), len(got)})
	for i, w := range want[1:] {
		at, err := time.Parse("20060102 15:04:05", w[0])
		require.NoError(t, err)
		row := []string{at.Format(time.RFC3339Nano), w[1]}
		for _, cell := range []string{w[2], w[3], w[5], w[6]} {
			if cell == "" {
				cell = "NaN"
			}
			row = append(row, strings.TrimSuffix(cell, ".0"))
		}
		assert.Equal(t, row, got[i+1])
	}
}

func TestTheSampleFiles(t *testing.T) {
	for args, want := range map[string]string{
		"":                      "bid 101.2 47.05 101.3 NaN 47.05",
		"trades.csv quotes.csv": "bid 101.2 47.05 101.3 NaN 47.05",
		"-before":               "bid 101.2 47.05 101.2 NaN 47.05",
		"-max-age 2s":           "bid 101.2 47.05 101.3 NaN NaN",
	} {
		var bids []string
		for _, row := range table(t, clitest.Run(t, program, "", strings.Fields(args)...).Stdout) {
			bids = append(bids, row[4])
		}
		assert.Equal(t, want, strings.Join(bids, " "), args)
	}
}

func TestMistakes(t *testing.T) {
	for args, want := range map[string]string{
		"trades.csv":                      "give two files or none",
		"quotes.csv trades.csv":           "column",
		"-max-age -1s":                    "cannot be negative",
		"-no-index trades.csv quotes.csv": "the trades have no times",
		"-plot x.svg":                     "draws nothing",
	} {
		got := clitest.Run(t, program, "", strings.Fields(args)...)
		assert.NotZero(t, got.Status, args)
		assert.Contains(t, got.Stderr, want)
	}
}

func TestGraph(t *testing.T) {
	assert.Regexp(t, `(?s)^flowchart.*AsOfByKey`, clitest.Run(t, program, "", "-graph").Stdout)
}
