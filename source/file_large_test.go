package source_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// awkwardSales returns sales of many chunks, as encoding/csv and encoding/json write them.
func awkwardSales(t *testing.T, rows int) (sales []sale, asCSV, asJSON string) {
	rng := rand.New(rand.NewPCG(3, 4))
	text := func() string {
		s := fmt.Sprint("k", rng.IntN(50))
		for rng.IntN(8) == 0 {
			s += []string{",", `"`, `""`, "\n", `\`, " ", "é", "<", strings.Repeat("long", 20)}[rng.IntN(9)] + "z"
		}
		return s
	}
	var csvText, jsonText bytes.Buffer
	w, e := csv.NewWriter(&csvText), json.NewEncoder(&jsonText)
	err := w.Write(strings.Fields("time id customer country status product count price"))
	for i := range rows {
		at := time.Unix(1710408600, int64(i)*1234567).UTC()
		s := sale{at, fmt.Sprint("id", rng.Uint64()), text(), text(), "", text(), rng.Int64() >> rng.IntN(64), rng.NormFloat64()}
		sales = append(sales, s)
		err = errors.Join(err, e.Encode(s), w.Write([]string{at.Format(time.RFC3339Nano), s.ID, s.Customer, s.Country, s.Status, s.Product,
			strconv.FormatInt(s.Count, 10), strconv.FormatFloat(s.Price, 'g', -1, 64)}))
	}
	w.Flush()
	require.NoError(t, err)
	return sales, csvText.String(), jsonText.String()
}

func TestLargeFilesReadAsTheStandardLibraryWroteThem(t *testing.T) {
	want, asCSV, asJSON := awkwardSales(t, 15_000)
	folder := saveFiles(t, map[string]string{
		"a.csv": asCSV, "crlf.csv": strings.ReplaceAll(asCSV, "\n", "\r\n"), "a.csv.gz": zipped(t, asCSV), "a.jsonl": asJSON,
	})
	p := stage.NewPipeline()
	all := map[string]func() []sale{
		"structs":      sink.Collect(source.CSVStructs[sale](p, folder+"a.csv")).Values,
		"func":         sink.Collect(source.CSVFunc(p, folder+"crlf.csv", saleOf)).Values,
		"gzip":         sink.Collect(source.CSVStructs[sale](p, folder+"a.csv.gz")).Values,
		"pipe":         sink.Collect(source.CSVStructs[sale](p, "pipe", source.FromReader(iotest.HalfReader(strings.NewReader(asCSV))))).Values,
		"JSON structs": sink.Collect(source.JSONLStructs[sale](p, folder+"a.jsonl")).Values,
		"JSON func":    sink.Collect(source.JSONLFunc(p, folder+"a.jsonl", saleOf)).Values,
	}
	require.NoError(t, p.Run(t.Context()))
	for name, values := range all {
		got := values()
		require.Len(t, got, len(want), name)
		for i := range want {
			if got[i] != want[i] {
				require.Equal(t, want[i], got[i], "%s, row %d", name, i)
			}
		}
	}
}

// plainSales returns a file in which the row on line n has the count n.
func plainSales(rows int, spoil func(line int) bool) string {
	var text strings.Builder
	text.WriteString("time,id,customer,country,status,product,count,price\n")
	for line := 2; line < rows+2; line++ {
		price := "1.5"
		if spoil(line) {
			price = "dear"
		}
		fmt.Fprintf(&text, "2024-03-14T09:30:00Z,order-%d,ada,DE,paid,/shop/garden/chairs,%[1]d,%s\n", line, price)
	}
	return text.String()
}

func TestBadRowsOfALargeFileComeInOrder(t *testing.T) {
	text := plainSales(60_000, func(line int) bool { return line%14_000 == 0 })
	var bad []*source.FileError
	got, err := structsIn[sale](t, text, source.OnBadRow(func(e *source.FileError) { bad = append(bad, e) }))
	require.NoError(t, err)
	assert.Len(t, got, 60_000-4)
	require.Len(t, bad, 4)
	for i, e := range bad {
		assert.Equal(t, 14_000*(i+1), e.Line)
		assert.Contains(t, e.Text, fmt.Sprintf(",%d,dear", e.Line))
	}

	// The workers are well ahead when this fails, and TestMain would find any that stayed.
	_, err = structsIn[sale](t, text)
	assert.ErrorContains(t, err, `line 14000: column "price": "dear" is not a number`)
}

func TestAKeptTextKeepsLittleElse(t *testing.T) {
	path := saveFiles(t, map[string]string{"a.csv": plainSales(100_000, func(int) bool { return false })}) + "a.csv"
	heap := func() int64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	before := heap()
	var kept []string
	p := stage.NewPipeline()
	sink.Discard(source.CSVFunc(p, path, func(r *source.Record) (int, error) {
		if id := r.Text("id"); r.Line()%100 == 0 {
			kept = append(kept, id)
		}
		return 0, nil
	}))
	require.NoError(t, p.Run(t.Context()))
	assert.Less(t, heap()-before, int64(500*len(kept)))
	assert.Equal(t, "order-100000", kept[len(kept)-1])
}

func TestElementsOfALargeFileKeepTheirKeys(t *testing.T) {
	var text []byte
	const rows = 60_000
	for i := range rows {
		text = fmt.Appendf(text, `{"n":%d,"levels":[{"price":%[1]d,"size":1},{"price":2,"size":%[1]d}]}`+"\n", i)
	}
	p := stage.NewPipeline()
	got := sink.Collect(source.JSONLFunc(p, "book", func(r *source.Record) (total int64, err error) {
		if r.Line()%5000 > 1 {
			r.Has("levels") // so that the column stays in use
			return 3 * r.Int("n"), nil
		}
		for level := range r.Elements("levels") {
			total += level.Int("price") * level.Int("size")
		}
		return total, nil
	}, source.FromReader(bytes.NewReader(text))))
	require.NoError(t, p.Run(t.Context()))
	require.Len(t, got.Values(), rows)
	for i, total := range got.Values() {
		if total != int64(3*i) {
			require.EqualValues(t, 3*i, total)
		}
	}
}

func TestStructsOfALargeFileGoOnFromACheckpoint(t *testing.T) {
	want, asCSV, asJSON := awkwardSales(t, 25_000)
	folder := saveFiles(t, map[string]string{"a.csv": asCSV, "a.jsonl": asJSON})
	for name, read := range map[string]func(*stage.Pipeline, string, ...source.FileOption) stage.Stream[sale]{
		"a.csv": source.CSVStructs[sale], "a.jsonl": source.JSONLStructs[sale],
	} {
		job := newResumable(t, func(p *stage.Pipeline) stage.Stream[event.Row] {
			return operators.Map(read(p, folder+name), func(s sale) event.Row { return event.Row{s.Price} })
		})
		runs := 0
		for done := false; !done; runs++ {
			var err error
			done, err = job.run(10_000)
			require.NoError(t, err)
		}
		assert.Greater(t, runs, 2)
		got, err := structsIn[struct{ C0 float64 }](t, job.out.String())
		require.NoError(t, err)
		require.Len(t, got, len(want))
		for i := range want {
			if got[i].C0 != want[i].Price {
				require.Equal(t, want[i].Price, got[i].C0, "%s, row %d", name, i)
			}
		}
	}
}

func TestStructsOfAFollowedFile(t *testing.T) {
	want, asCSV, _ := awkwardSales(t, 5000)
	path := saveFiles(t, map[string]string{"a.csv": asCSV}) + "a.csv"
	p := stage.NewPipeline()
	got := sink.Collect(operators.Take(source.CSVStructs[sale](p, path, source.Follow()), len(want)))
	require.NoError(t, p.Run(t.Context()))
	assert.True(t, slices.Equal(want, got.Values()))
}
