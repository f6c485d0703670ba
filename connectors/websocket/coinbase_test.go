package websocket_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/websocket"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

type match struct {
	Type        string
	Product     string `json:"product_id"`
	Time        time.Time
	Price, Size float64 `json:",string"`
}

func productBars(t *testing.T, p *stage.Pipeline, matches stage.Stream[match]) []event.Event[event.Keyed[string, event.Bar]] {
	trades := operators.KeyBy(matches, func(m match) (string, event.Pair[float64, float64]) {
		return m.Product, event.Pair[float64, float64]{A: m.Price, B: m.Size}
	})
	bars := sink.Collect(operators.ResampleByKey(trades, operators.Every(time.Second), window.OHLCV()))
	require.NoError(t, p.Run(t.Context()))
	return slices.Collect(bars.All())
}

func TestCoinbaseFeedGivesTheBarsOfItsFile(t *testing.T) {
	const path = "../../../shared/data/coinbase_ws.jsonl"
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("%s is absent", path)
	}
	require.NoError(t, err)
	lines := slices.Collect(strings.Lines(string(data)))

	p := stage.NewPipeline()
	want := productBars(t, p, source.JSONLFunc(p, path, func(r *source.Record) (match, error) {
		return match{Product: r.Text("product_id"), Price: r.Float("price"), Size: r.Float("size")}, nil
	}, source.Where("type", "match"), source.IndexColumn("time")))
	require.Greater(t, len(want), 30)

	// The server goes on from the line that it is asked for, and drops the
	// connection after every 4,000.
	url := onLoopback(t, handler(func(p peer) {
		from, err := strconv.Atoi(p.receive())
		assert.NoError(t, err)
		to := min(from+4000, len(lines))
		for _, line := range lines[from:to] {
			p.send(line)
		}
		if to == len(lines) {
			p.finish()
		}
	}))
	received, restored := 0, 0
	p = stage.NewPipeline()
	got := productBars(t, p, websocket.Source(p, websocket.Feed[match]{
		URL:       url,
		Subscribe: func(context.Context) ([]string, error) { return []string{strconv.Itoa(received)}, nil },
		Decode: func(message []byte, emit func(event.Event[match])) error {
			received++
			var m match
			err := json.Unmarshal(message, &m)
			if m.Type == "match" {
				emit(event.Event[match]{Index: event.Index(m.Time.UnixNano()), Value: m})
			}
			return err
		},
		MinBackoff: time.Millisecond,
		OnOutage: func(o websocket.Outage) error {
			if o.Restored {
				restored++
			} else if o.CloseCode == 1000 {
				return io.EOF
			}
			return nil
		},
	}, source.Times()))
	assert.Equal(t, want, got)
	assert.Equal(t, len(lines), received)
	assert.Equal(t, 2, restored)
	t.Logf("%d messages, %d bars", received, len(got))
}
