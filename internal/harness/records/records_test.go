package main

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestBraidGivesThePlainLoopsAnswers(t *testing.T) {
	d := &data{rows: 15_000, seed: 7, dir: t.TempDir()} // 75 seconds, so that bars close and keys expire
	for _, j := range jobs {
		t.Run(j.id, func(t *testing.T) {
			memory := form{format: inMemory}
			require.NoError(t, d.prepare(j.tables, inMemory))
			want, err := runLoop(j, d, memory)
			require.NoError(t, err)
			require.Positive(t, want.rows)
			for _, f := range forms {
				require.NoError(t, d.prepare(j.tables, f.format))
				got, err := runBraid(j, d, f)
				require.NoError(t, err, f.name)
				require.Equal(t, want, got, "braid from "+f.name)
				if !f.byFunc {
					got, err = runLoop(j, d, f)
					require.NoError(t, err, f.name)
					require.Equal(t, want, got, "the loop from "+f.name)
				}
			}
		})
	}
}

func TestTheSmallPipelinesAgree(t *testing.T) {
	best, err := race(1, smallSides(&profiler{}, 2))
	require.NoError(t, err)
	require.EqualValues(t, 2*80, best[0].answer.rows)
}

func TestRowsOfCSVHave80To200Bytes(t *testing.T) {
	d := &data{rows: leastRows, seed: 1, dir: t.TempDir()}
	tables := []anyTable{orders, payments, customers, clicks, requests}
	require.NoError(t, d.prepare(tables, inCSV))
	for _, table := range tables {
		text, err := os.ReadFile(d.path(table, inCSV))
		require.NoError(t, err)
		_, rows, _ := strings.Cut(string(text), "\n")
		for row := range strings.Lines(rows) {
			require.InDelta(t, 140, len(row), 60, row)
		}
	}
}

func TestTheDigestSeesCellsButNotTheOrderOfRows(t *testing.T) {
	of := func(rows ...hash) (d digest) {
		for _, h := range rows {
			d.add(h)
		}
		return d
	}
	a, b := at(1).text("customer-1").num(5), at(2).text("customer-2").num(6)
	require.Equal(t, of(a, b), of(b, a))
	require.NotEqual(t, of(a, b), of(a, a))
	require.NotEqual(t, of(a, b), of(at(1).text("customer-1").num(6), at(2).text("customer-2").num(5)))
	require.NotEqual(t, of(a, b), of(at(1).text("customer-2").num(5), at(2).text("customer-1").num(6)))
}

func TestAnswersThatDifferFailTheJob(t *testing.T) {
	giving := func(name string, sum uint64) side {
		return side{name, func() (outcome, error) { return outcome{answer: digest{1, sum}}, nil }}
	}
	_, err := race(1, []side{giving("a", 1), giving("b", 1), giving("c", 2)})
	require.ErrorContains(t, err, "c gives 1 rows with the digest 0000000000000002, but a gave")
}

func TestTheReportJudgesEveryMust(t *testing.T) {
	summary := func(loopTimes ...time.Duration) string {
		var text strings.Builder
		r := &report{out: &text, rows: 1}
		for _, took := range loopTimes {
			r.add("job", forms[0], []side{{name: braidSide}, {name: loopSide}}, []outcome{{wall: 100}, {wall: took}})
		}
		r.summarize()
		return text.String()
	}
	require.Contains(t, summary(100, 400), "| 2 | 2.00x | 1.2x, 2x | 1.00x |")
	require.Contains(t, summary(100, 400), "Every must of these rows is met")
	require.Contains(t, summary(100, 100), "- from csv against the plain loop: 1.00x, where it must be 1.2x")
	require.Contains(t, summary(25, 10000), "- job from csv: 0.25x, where it must be 0.4x")
}
