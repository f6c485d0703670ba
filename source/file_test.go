package source_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// longCSV has n rows, and row i is "i,i.5".
func longCSV(n int) string {
	text := []byte("time,v\n")
	for i := range n {
		text = fmt.Appendf(text, "%d,%d.5\n", i, i)
	}
	return string(text)
}

func TestFileBadRowsGoToTheCallback(t *testing.T) {
	var bad []string
	p := stage.NewPipeline()
	s := source.CSV(p, "f.csv", "v", fromText("time,v\n1,1\n2,x\n3\n4,\"4\n5,5\nsix,6\n7,7\n"),
		source.OnBadRow(func(e *source.FileError) { bad = append(bad, fmt.Sprint(e.Line, " ", e.Text)) }))
	got := sink.Collect(s)
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, []float64{1, 5, 7}, got.Values())
	assert.Equal(t, []string{"3 2,x", "4 3", `5 4,"4`, "7 six,6"}, bad)
	assert.EqualValues(t, 4, s.Stats().Dropped)
}

func TestFileDecodeFunction(t *testing.T) {
	errNegative := errors.New("negative size")
	decode := func(r *source.Record) (int64, error) {
		if r.Text("kind") != "trade" {
			return 0, source.SkipRow
		}
		if r.Has("size") && r.Float("size") < 0 {
			return 0, errNegative
		}
		return r.Int("id"), nil
	}
	run := func(read func(*stage.Pipeline, string, func(*source.Record) (int64, error), ...source.FileOption) stage.Stream[int64], text string) (string, error) {
		return printed(t, func(p *stage.Pipeline) stage.Stream[int64] { return read(p, "f", decode, fromText(text)) })
	}
	got, err := run(source.JSONLFunc, "{}\n"+`{"kind":"trade","time":5,"id":9007199254740993}`)
	require.NoError(t, err)
	assert.Equal(t, "5,9007199254740993", got)

	_, err = run(source.CSVFunc, "kind,id,size\ntrade,1,-1\n")
	assert.ErrorIs(t, err, errNegative)
	_, err = run(source.CSVFunc, "kind,id\ntrade,1\ntrade,1.5\n")
	assert.ErrorContains(t, err, `line 3: column "id": "1.5" is not a whole number`)
	_, err = run(source.CSVFunc, "type,id\ntrade,1\n")
	assert.ErrorContains(t, err, `no column "kind"`, "a missing column must not skip every row")
}

func TestFileErrorsNameTheLineFarIn(t *testing.T) {
	text := longCSV(50_000)
	_, err := printFile(t, "f.csv", "v", fromText(text+"\n7,1\nx,y\n"))
	assert.ErrorContains(t, err, "line 50003: the index steps back from 49999 to 7")
}

func TestFileThatEndsBadlyIsAnError(t *testing.T) {
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	_, err := io.WriteString(z, longCSV(50_000))
	require.NoError(t, errors.Join(err, z.Close()))
	_, err = printFile(t, "f.csv.gz", "v", fromText(zipped.String()[:zipped.Len()/2]))
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.ErrorContains(t, err, "cut off")

	errDisk := errors.New("disk on fire")
	_, err = printFile(t, "f.csv", "v", source.FromReader(io.MultiReader(strings.NewReader(longCSV(9)), iotest.ErrReader(errDisk))))
	assert.ErrorIs(t, err, errDisk)

	_, err = printFile(t, filepath.Join(t.TempDir(), "absent.csv"), "v")
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestFileReadsTheSameAByteAtATime(t *testing.T) {
	paths, err := filepath.Glob("testdata/same/*")
	require.NoError(t, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		got, err := printFile(t, path, "price", source.FromReader(iotest.OneByteReader(bytes.NewReader(text))))
		assert.NoError(t, err, path)
		assert.Equal(t, cleanRows, got, path)
	}
}

// endless repeats one byte, and counts what was read.
type endless struct {
	b    byte
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = e.b
	}
	e.read += len(p)
	return len(p), nil
}

func TestFileWithNoLineEndingIsRefusedEarly(t *testing.T) {
	for _, name := range []string{"f.csv", "f.jsonl"} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		r := &endless{b: '1'}
		_, err := printFile(t, name, "v", source.FromReader(r))
		runtime.ReadMemStats(&after)
		assert.ErrorContains(t, err, "line 1 is longer than the limit of 16 MiB")
		assert.Less(t, r.read, 17<<20)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(64<<20))
	}
}

func TestFileMemoryIsFlat(t *testing.T) {
	row := "1,1.5," + strings.Repeat("x", 200) + "\n"
	parts, block := []io.Reader{strings.NewReader("time,v,note\n")}, strings.Repeat(row, 5000)
	for range 100 {
		parts = append(parts, strings.NewReader(block))
	}
	var heap []uint64
	var n int
	p := stage.NewPipeline()
	sink.Func(source.CSV(p, "f", "v", source.FromReader(io.MultiReader(parts...))), func(event.Event[float64]) error {
		if n++; n == 50_000 || n == 450_000 {
			var m runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&m)
			heap = append(heap, m.HeapAlloc)
		}
		return nil
	})
	require.NoError(t, p.Run(t.Context()))
	assert.Less(t, heap[1], 32<<20+heap[0], "80 MB were read in between")
	assert.Less(t, heap[1], uint64(48<<20))
}

func TestFileReportsProgress(t *testing.T) {
	text := longCSV(50_000)
	p := stage.NewPipeline()
	s := source.CSV(p, saveFile(t, "f.csv", text), "v")
	sink.Discard(s)
	require.NoError(t, p.Run(t.Context()))
	stats := s.Stats()
	assert.Equal(t, []int64{int64(len(text)), int64(len(text)), 50_000}, []int64{stats.Read, stats.Total, stats.Out})
}

func TestFileReaderIsLiveAndInterrupted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, theirs := net.Pipe()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		go func() { _, _ = io.WriteString(theirs, "time,v\n1,1.5\n2,2") }()
		p := stage.NewPipeline()
		got := sink.Collect(source.CSV(p, "socket", "v", source.FromReader(ours)))
		assert.ErrorIs(t, p.Run(ctx), context.DeadlineExceeded)
		assert.Equal(t, []float64{1.5}, got.Values())
	})
}

func FuzzFile(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*/*.*")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(string(text), uint8(len(text)))
	}
	f.Add(`{"time":1,"price":"1,5","a":{"b":[1,null]}}`, uint8(1))
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		read, describe, columns, opts := source.CSVRows, source.CSVDialect, []string(nil), []source.FileOption(nil)
		if choice&1 != 0 {
			read, describe = source.JSONLRows, source.JSONLDialect
		}
		if choice&2 != 0 {
			columns = []string{"price"}
		}
		for i, o := range []source.FileOption{source.OnBadRow(func(*source.FileError) {}), source.Sort(), source.HeaderLine(2), source.DataLine(3), source.Where("2", "1")} {
			if choice>>(i+2)&1 != 0 && (choice&1 == 0 || i < 2) {
				opts = append(opts, o)
			}
		}
		p := stage.NewPipeline()
		got := sink.Collect(read(p, "f", columns, append(opts, fromText(text))...))
		runErr := p.Run(t.Context())
		d, err := describe(t.Context(), "f", columns, append(opts, fromText(text))...)
		require.NotEmpty(t, d.String())
		if runErr != nil {
			require.ErrorAs(t, runErr, new(*source.FileError), "a panic is no FileError")
			return
		}
		require.NoError(t, err)
		if len(got.Values()) > 0 {
			require.Equal(t, got.Kind(), d.Kind)
			require.Equal(t, got.Columns(), d.Values)
		}
	})
}
