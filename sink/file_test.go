package sink_test

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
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

func fileHolding(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "out.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func assertHolds(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, want, string(got))
}

func TestFileIsReplacedOnlyOnACleanEnd(t *testing.T) {
	errOther := errors.New("another branch failed")
	for name, c := range map[string]struct {
		end  func(*stage.Pipeline, context.CancelFunc) error
		err  error
		want string
	}{
		"end":     {func(*stage.Pipeline, context.CancelFunc) error { return nil }, nil, "value\n1\n"},
		"drain":   {func(p *stage.Pipeline, _ context.CancelFunc) error { p.Drain(); return nil }, nil, "value\n1\n"},
		"failure": {func(*stage.Pipeline, context.CancelFunc) error { return errOther }, errOther, "old"},
		"cancel":  {func(_ *stage.Pipeline, cancel context.CancelFunc) error { cancel(); return nil }, context.Canceled, "old"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				path := fileHolding(t, "old")
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				p := stage.NewPipeline()
				s := source.Slice(p, []float64{1})
				sink.CSV(s, path)
				sink.Func(s, func(event.Event[float64]) error {
					time.Sleep(time.Hour) // long after the file sink's own stream has ended
					err := c.end(p, cancel)
					time.Sleep(time.Second)
					return err
				})
				assert.ErrorIs(t, p.Run(ctx), c.err)
				assertHolds(t, path, c.want)
				left, _ := os.ReadDir(filepath.Dir(path))
				assert.Len(t, left, 1)
			})
		})
	}
}

func TestAppendWritesAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "live.csv")
		errFeed := errors.New("the feed broke")
		for _, want := range []string{"tick,value\n1,2\n", "tick,value\n1,2\n1,2\n"} {
			p := stage.NewPipeline()
			sink.CSV(source.Push(p, func(_ context.Context, emit func(event.Index, float64) error) error {
				err := emit(1, 2)
				synctest.Wait()
				assertHolds(t, path, want)
				return errors.Join(err, errFeed)
			}), path, sink.Append())
			assert.ErrorIs(t, p.Run(t.Context()), errFeed)
			assertHolds(t, path, want)
		}
	})
}

func TestAppendContinuesOnlyItsOwnTable(t *testing.T) {
	add := func(write func(stage.Stream[float64], string, ...sink.FileOption), old, added, problem string) {
		path := fileHolding(t, old)
		p := stage.NewPipeline()
		write(source.Slice(p, []float64{2}), path, sink.Append())
		if err := p.Run(t.Context()); problem == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, problem)
		}
		assertHolds(t, path, old+added)
	}
	add(sink.CSV, "value\n1", "\n2\n", "")
	add(sink.CSV, "\ufeffvalue\r\n1\r\n", "2\n", "")
	add(sink.CSV, "value,size\n1,1\n", "", `begins with "value,size", not with the header "value"`)
	add(sink.JSONL, "{\"value\":1}\n", "{\"value\":2}\n", "")
	add(sink.JSONL, "value\n1\n", "", "not JSON Lines")
}

func TestAppendRefusesALastLineThatIsCutOff(t *testing.T) {
	t.Parallel()
	const header, row, object = "a,b\n", "\"x,\n\"\"y\",5\" disk\n", `{"a":"","b":""}` + "\n"
	for old, problem := range map[string]string{
		header + row + "1":           "(it has 1 of 2 cells): finish it, or remove it by cutting the file to 21 bytes",
		header + row + `"1,2"`:       "it has 1 of 2 cells",
		header + row + "1,\"2\n3,4":  "(a quote is still open): finish it, or remove it by cutting the file to 21 bytes",
		header + row + `1,"2""`:      "a quote is still open",
		header + row + "1,2\x00\x00": "it ends in a zero byte",
		header + row + "1,\"2\n\"":   "",
		header + row + "1,":          "",
		header + row + " ":           "",
		"a,b":                        "",
		object + `{"a":"x","b":1`:    "(it is not whole JSON): finish it, or remove it by cutting the file to 16 bytes",
		`{"a`:                        "it is not whole JSON",
		object + `{"a":1}`:           "",
	} {
		write, added := sink.CSV[event.Pair[string, string]], "\np,q\n"
		if old[0] == '{' {
			write, added = sink.JSONL, "\n"+`{"a":"p","b":"q"}`+"\n"
		}
		path, p := fileHolding(t, old), stage.NewPipeline()
		write(source.Slice(p, []event.Pair[string, string]{{A: "p", B: "q"}}), path, sink.Append())
		if err := p.Run(t.Context()); problem == "" {
			assert.NoError(t, err, old)
			assertHolds(t, path, old+added)
		} else {
			assert.ErrorContains(t, err, "the last line of "+path+" is cut off", old)
			assert.ErrorContains(t, err, problem)
			assertHolds(t, path, old)
		}
	}
}

func TestAppendContinuesLinesThatAreNoObjects(t *testing.T) {
	path, long := fileHolding(t, ""), strings.Repeat("x", 1000)
	for range 2 {
		p := stage.NewPipeline()
		sink.JSONL(source.Slice(p, []string{long}), path, sink.Append(), sink.StandardJSON())
		require.NoError(t, p.Run(t.Context()))
	}
	assertHolds(t, path, strings.Repeat(`"`+long+"\"\n", 2))
}

func TestWriteErrorsFailTheRun(t *testing.T) {
	run := func(write func(stage.Stream[float64])) error {
		p := stage.NewPipeline()
		write(source.Slice(p, make([]float64, 100_000)))
		return p.Run(t.Context())
	}
	r, w := io.Pipe()
	require.NoError(t, r.Close())
	assert.ErrorIs(t, run(func(s stage.Stream[float64]) { sink.JSONLTo(s, w) }), io.ErrClosedPipe)
	assert.ErrorIs(t, run(func(s stage.Stream[float64]) { sink.CSV(s, filepath.Join(t.TempDir(), "absent", "f.csv")) }), os.ErrNotExist)
	assert.ErrorContains(t, run(func(s stage.Stream[float64]) { sink.CSV(s, "f.gz", sink.Append()) }), "gzipped")

	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no device that is always full")
	}
	assert.ErrorIs(t, run(func(s stage.Stream[float64]) { sink.CSV(s, "/dev/full") }), syscall.ENOSPC)
	assert.ErrorIs(t, run(func(s stage.Stream[float64]) { sink.CSV(s, "/dev/full", sink.Append()) }), syscall.ENOSPC)
}

func TestCancelInterruptsABlockedWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unread, _ := net.Pipe()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		p := stage.NewPipeline()
		sink.CSVTo(source.Slice(p, []float64{1}), unread)
		assert.ErrorIs(t, p.Run(ctx), context.DeadlineExceeded)
	})
}
