package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/examples/internal/clitest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const every, horizon = 10 * time.Second, 2 * time.Second

// tick is a trade for the plain computation that the program is held to.
type tick struct {
	trade
	at      time.Time
	product string
}

// plainRow computes a product's row at a close by looking at every trade.
func plainRow(ticks []tick, product string, at time.Time) (r row, traded bool) {
	var open, markouts, known float64
	for _, t := range ticks {
		if t.product != product {
			continue
		}
		if t.at.Truncate(every).Add(every).Equal(at) {
			open = cmp.Or(open, t.Price)
			r.Close, r.Volume, traded = t.Price, r.Volume+t.Size, true
		}
		then := t.at.Add(horizon)
		if then.After(at) || then.After(ticks[len(ticks)-1].at) {
			continue
		}
		var later float64
		for _, u := range ticks {
			if u.product == product && !u.at.After(then) {
				later = u.Price
			}
		}
		markouts, known = markouts+t.Side*(later-t.Price)/t.Price*1e4, known+1
	}
	r.Return, r.Markout = (r.Close/open-1)*1e4, markouts/known
	return r, traded
}

func equalsThePlainComputation(t *testing.T, path string, ticks []tick) {
	var stdout strings.Builder
	require.NoError(t, run(t.Context(), &stdout, path, every, horizon))
	lines, err := csv.NewReader(strings.NewReader(stdout.String())).ReadAll()
	require.NoError(t, err)
	require.Equal(t, []string{"time", "product", "close", "volume", "return", "rank", "markout"}, lines[0])

	products, bars := map[string]bool{}, map[string]bool{}
	for _, t := range ticks {
		products[t.product], bars[t.product+t.at.Truncate(every).String()] = true, true
	}
	require.Len(t, lines[1:], len(bars))
	for _, line := range lines[1:] {
		at, err := time.Parse(time.RFC3339Nano, line[0])
		require.NoError(t, err)
		want, _ := plainRow(ticks, line[1], at)
		want.Rank = 0.5 // a tie counts half, and the product ties with itself
		for product := range products {
			if other, traded := plainRow(ticks, product, at); traded {
				want.Rank += float64(cmp.Compare(other.Return, want.Return)+1) / 2
			}
		}
		for i, w := range []float64{want.Close, want.Volume, want.Return, want.Rank, want.Markout} {
			got, err := strconv.ParseFloat(line[2+i], 64)
			require.NoError(t, err)
			tolerance := []float64{0, 1e-6, 0.0051, 0, 0.0051}[i]
			require.True(t, math.Abs(got-w) <= tolerance || math.IsNaN(got) && math.IsNaN(w), "%v: %s should be %v", line, lines[0][2+i], w)
		}
	}
}

func TestMadeUpTrades(t *testing.T) {
	var ticks []tick
	for e := range madeUp {
		ticks = append(ticks, tick{e.Value.Value, e.Index.Time(), e.Value.Key})
	}
	equalsThePlainComputation(t, "", ticks)
}

func TestARealFeed(t *testing.T) {
	path := clitest.Data(t, "coinbase_ws.jsonl")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	var ticks []tick
	for line := range bytes.Lines(text) {
		var m struct {
			Type, Side  string
			Product     string  `json:"product_id"`
			Price, Size float64 `json:",string"`
			Time        time.Time
		}
		require.NoError(t, json.Unmarshal(line, &m))
		if m.Type == "match" {
			ticks = append(ticks, tick{trade{m.Price, m.Size, sides[m.Side]}, m.Time, m.Product})
		}
	}
	require.Len(t, ticks, 97)
	slices.SortStableFunc(ticks, func(a, b tick) int { return a.at.Compare(b.at) })
	equalsThePlainComputation(t, path, ticks)
}

func TestABadSideNamesItsLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "feed.jsonl")
	line := `{"type":"match","time":"2024-03-14T09:30:00Z","product_id":"A","price":"1","size":"1","side":"hold"}`
	require.NoError(t, os.WriteFile(path, []byte(line+"\n"), 0o600))
	require.ErrorContains(t, run(t.Context(), new(strings.Builder), path, every, horizon), `line 1: the side is "hold"`)
}
