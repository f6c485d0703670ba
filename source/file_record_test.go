package source_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleRecord_Elements() {
	feed := strings.NewReader(`{"type":"snapshot","bids":[["10.5","3"],["10.25","4"]]}
{"type":"update","time":"2024-03-14T09:30:00Z","bids":[["10.5","1"]]}`)
	p := stage.NewPipeline()
	sizes := source.JSONLFunc(p, "feed", func(r *source.Record) (total float64, err error) {
		if !r.Has("time") {
			r.CarryIndex()
		}
		for level := range r.Elements("bids") {
			total += level.Float("1")
		}
		return total, nil
	}, source.FromReader(feed))
	sink.Func(sizes, func(e event.Event[float64]) error {
		fmt.Println(e.Index.Time(), e.Value)
		return nil
	})
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 2024-03-14 09:30:00 +0000 UTC 7
	// 2024-03-14 09:30:00 +0000 UTC 1
}

func ExampleRecord_SetTime() {
	jobs := strings.NewReader("started,seconds\n2024-03-14 09:30,90\n")
	p := stage.NewPipeline()
	done := sink.Collect(source.CSVFunc(p, "jobs", func(r *source.Record) (time.Duration, error) {
		took := time.Duration(r.Int("seconds")) * time.Second
		r.SetTime(r.Time("started").Add(took))
		return took, nil
	}, source.FromReader(jobs)))
	err := p.Run(context.Background())
	fmt.Println(done.Index()[0].Time(), done.Values(), err)
	// Output: 2024-03-14 09:31:30 +0000 UTC [1m30s] <nil>
}

// decoded reads JSON Lines with a function that cannot fail.
func decoded[T any](t *testing.T, text string, decode func(*source.Record) T, opts ...source.FileOption) (string, error) {
	return printed(t, func(p *stage.Pipeline) stage.Stream[T] {
		return source.JSONLFunc(p, "f", func(r *source.Record) (T, error) { return decode(r), nil }, append(opts, trickle(text))...)
	})
}

func TestRecordChoosesItsIndex(t *testing.T) {
	decode := func(r *source.Record) int {
		switch {
		case r.Has("tick"):
			r.SetIndex(event.Index(r.Int("tick")))
		case r.Has("when"):
			r.SetTime(r.Time("when"))
		case r.Has("carry"):
			r.CarryIndex()
		}
		return r.Line()
	}
	lines := func(objects ...string) string { return "{" + strings.Join(objects, "}\n{") + "}\n" }
	const carry, day = `"carry":1`, `"time":"2024-03-14"`
	for title, c := range map[string]fileCase{
		"carried":           reads(lines(carry, carry, `"ts":5`, carry, `"ts":7`), "", "5,1 5,2 5,3 5,4 7,5"),
		"a named column":    reads(lines(carry, `"n":5`), "", "5,1 5,2", source.IndexColumn("n")),
		"times declared":    reads(lines(carry, carry, day), "", "2024-03-14,1 2024-03-14,2 2024-03-14,3", source.Times()),
		"ticks":             reads(lines(`"tick":3`, carry, `"ts":4`), "", "3,1 3,2 4,3"),
		"an index of times": reads(lines(`"tick":0`), "", "1970-01-01,1", source.Times()),
		"two fields":        reads(lines(day, `"when":"2024-03-15"`, carry), "", "2024-03-14,1 2024-03-15,2 2024-03-15,3"),
		"no index":          reads(lines(carry, `"tick":3`), "", "1 2", source.NoIndex()),
	} {
		got, err := decoded(t, c.text, decode, c.opts...)
		assert.NoError(t, err, title)
		assert.Equal(t, c.want, strings.ReplaceAll(got, "T00:00:00Z", ""), title)
	}
	for text, want := range map[string]string{
		lines(carry, carry):           "line 1: the row is to carry an index",
		lines(`"tick":3`, day):        "line 2: the index is of the kind",
		lines(`"v":1`, `"tick":3`):    "line 2: the index is of the kind",
		lines(`"when":null`):          "line 1: Record.SetTime",
		lines(`"tick":3`, `"tick":2`): "line 2: the index steps back",
	} {
		_, err := decoded(t, text, decode)
		assert.ErrorContains(t, err, want)
	}
}

func TestRecordWaitsForAnIndexToCarry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		go func() {
			_, _ = io.WriteString(w, "{}\n")
			time.Sleep(time.Hour)
			_, _ = io.WriteString(w, `{"ts":5}`)
			_ = w.Close()
		}()
		got, err := printed(t, func(p *stage.Pipeline) stage.Stream[int] {
			return source.JSONLFunc(p, "f", carryLine, source.FromReader(r))
		})
		require.NoError(t, err)
		assert.Equal(t, "5,1 5,2", got)
	})
}

func carryLine(r *source.Record) (int, error) {
	if !r.Has("ts") {
		r.CarryIndex()
	}
	return r.Line(), nil
}

func TestRecordWalksArrays(t *testing.T) {
	walk := func(r *source.Record) string {
		var out []string
		for e := range r.Elements("a") {
			if e.Has("k") {
				for inner := range e.Elements("k") {
					out = append(out, fmt.Sprint(r.Int("n")*inner.Int("")))
				}
				continue
			}
			for again := range r.Elements("a") {
				out = append(out, e.Text("")+again.Raw())
				break
			}
		}
		return strings.Join(out, "|")
	}
	got, err := decoded(t, `{"n":2,"a":[ 7, "x", {"k":[1,"2"]}, {"k":null}, {"k":[ ]}, 8 ]}`+"\n"+`{"a":[9]}`, walk)
	require.NoError(t, err)
	assert.Equal(t, `"77|x7|2|4|87" 99`, got)

	_, err = decoded(t, `{"n":2,"a":[{"k":[]},{"k":[1,"x"]}]}`, walk)
	assert.ErrorContains(t, err, `field "a.1.k.1": "x" is not a number`)
	_, err = decoded(t, `{"a":"[1]"}`, walk)
	assert.ErrorContains(t, err, `field "a": "[1]" is not an array`)

	got, err = decoded(t, "["+strings.Repeat(`{"v":1},`, 999)+`{"w":0,"v":2}]`, func(r *source.Record) (sum float64) {
		for e := range r.Elements("") {
			sum += e.Float("v")
		}
		return sum
	}, source.NoIndex())
	require.NoError(t, err)
	assert.Equal(t, "1001", got)
}

// bookMessage is a snapshot or an update of an order book.
type bookMessage struct {
	Product  string
	Snapshot bool
	Levels   [][2]float64
}

func TestJSONLReadsARealFeedWithItsSnapshots(t *testing.T) {
	t.Parallel()
	path, text := realFile(t, "coinbase_ws.jsonl")
	var want []event.Event[bookMessage]
	for line := range bytes.Lines(text) {
		var m struct {
			Type                string
			Product             string `json:"product_id"`
			Time                time.Time
			Bids, Asks, Changes [][]string
		}
		require.NoError(t, json.Unmarshal(line, &m))
		e := event.Event[bookMessage]{Index: event.Index(m.Time.UnixNano()), Value: bookMessage{Product: m.Product, Snapshot: m.Type == "snapshot"}}
		for _, level := range slices.Concat(m.Bids, m.Asks, m.Changes) {
			price, _ := strconv.ParseFloat(level[len(level)-2], 64)
			size, _ := strconv.ParseFloat(level[len(level)-1], 64)
			e.Value.Levels = append(e.Value.Levels, [2]float64{price, size})
		}
		if e.Value.Levels != nil {
			want = append(want, e)
		}
	}
	last := want[slices.IndexFunc(want, func(e event.Event[bookMessage]) bool { return !e.Value.Snapshot })].Index
	for i := range want {
		if want[i].Value.Snapshot {
			want[i].Index = last
		}
		last = want[i].Index
	}
	slices.SortStableFunc(want, func(a, b event.Event[bookMessage]) int { return a.Index.Time().Compare(b.Index.Time()) })

	p := stage.NewPipeline()
	books := source.Where("type", "snapshot", "l2update")
	byTime := sink.Collect(source.JSONLFunc(p, path, decodeBook, books, source.Lateness(time.Second)))
	byLine := sink.Collect(source.JSONLFunc(p, path, decodeBook, books, source.KeepLate()))
	require.NoError(t, p.Run(t.Context()))
	assert.Len(t, want, 10+9719)
	assert.Equal(t, want, slices.Collect(byTime.All()))

	require.Len(t, byLine.Values(), len(want))
	booked := map[string]bool{}
	for _, m := range byLine.Values() {
		require.NotEqual(t, m.Snapshot, booked[m.Product], "each book begins with its snapshot")
		booked[m.Product] = true
	}
}

func decodeBook(r *source.Record) (bookMessage, error) {
	m := bookMessage{Product: r.Text("product_id"), Snapshot: r.Text("type") == "snapshot"}
	add := func(array, price, size string) {
		for level := range r.Elements(array) {
			m.Levels = append(m.Levels, [2]float64{level.Float(price), level.Float(size)})
		}
	}
	if m.Snapshot {
		r.CarryIndex()
		add("bids", "0", "1")
		add("asks", "0", "1")
	} else {
		add("changes", "1", "2")
	}
	return m, nil
}
