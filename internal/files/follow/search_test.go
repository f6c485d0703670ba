//go:build unix

package follow

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (d *folder) mkdir(name string) { require.NoError(d.t, os.Mkdir(d.at(name), 0o700)) }

func (d *folder) setTime(name string, at time.Time) {
	require.NoError(d.t, os.Chtimes(d.at(name), at, at))
}

// compress puts a gzipped file in the place of another, with some time.
func (d *folder) compress(name string, at time.Time) {
	d.zip(name)
	d.remove(name)
	d.setTime(name+".gz", at)
}

var lookalikes = map[string]rotation{
	"a copy that is gzipped": {first: "H\na\n", want: "Habc", rotate: func(d *folder) {
		d.write("app.log", "b\n")
		d.write("app.log.1", d.read("app.log"))
		d.compress("app.log.1", d.clock)
		d.write("app.log", "c\n")
	}},
	"two snapshots, and then a truncation": {first: "H\na\n", want: "Habc doubt Hd", wantRestarted: "Habc Hd", rotate: func(d *folder) {
		d.write("app.log", "b\n")
		d.write("app.log-20240309", d.read("app.log"))
		d.write("app.log", "c\n")
		d.copyAndTruncate("app.log-20240310")
		d.write("app.log", "H\nd\n")
	}},
	"the same lines each day": {first: "H\na\n", want: "Ha Ha Ha", rotate: func(d *folder) {
		for _, day := range []string{"app.log-20240309", "app.log-20240310"} {
			d.rename("app.log", day)
			d.write("app.log", "H\na\n")
		}
	}},
	"another log in a folder below": {first: "H\n", want: "Ha", rotate: func(d *folder) {
		d.mkdir("other")
		d.write("other/app.log.1", "H\nx\n")
		d.write("other/app.log", "H\ny\n")
		d.write("app.log", "a\n")
	}},
	"a backup in a folder below": {first: "H\n", want: "Ha", rotate: func(d *folder) {
		d.mkdir("backup")
		d.write("backup/app.log.0", d.read("app.log.0"))
		d.write("app.log", "a\n")
	}},
	"a checksum beside an old file": {first: "", want: "Ha", rotate: func(d *folder) {
		d.write("app.log.0.sha256", "12ab\n")
		d.write("app.log", "H\na\n")
	}},
	"dates that begin with the day": {first: "H\na\n", want: "Ha Hb Hc", rotate: func(d *folder) {
		d.rename("app.log", "app.log-31012024")
		d.write("app.log-01022024", "H\nb\n")
		d.write("app.log", "H\nc\n")
	}},
	"half-way through a renamecopy": {first: "H\na\n", want: "Ha Hbc Hd", rotate: func(d *folder) {
		d.rename("app.log", "app.log-20240309")
		d.write("app.log.tmp", "H\nb\nc\n")
		d.write("app.log", "H\nd\n")
		d.write("app.log-20240310", "H\nb")
	}},
	"empty, and gzipped with the time that it had then": {first: "", want: "Ha doubt Hb", wantRestarted: "Ha Hb", rotate: func(d *folder) {
		before := d.clock
		d.write("app.log", "H\na\n")
		d.rename("app.log.0", "app.log.2")
		d.copyAndTruncate("app.log.1")
		d.compress("app.log.1", before)
		d.write("app.log", "H\nb\n")
	}},
	"a gzipped successor is damaged": {first: "H\na\n", want: "Ha loss Hc", rotate: func(d *folder) {
		d.rename("app.log", "app.log-20240309")
		d.write("app.log-20240310", "H\nb\n")
		d.compress("app.log-20240310", d.clock)
		require.NoError(d.t, os.Truncate(d.at("app.log-20240310.gz"), 20))
		d.setTime("app.log-20240310.gz", d.clock)
		d.write("app.log", "H\nc\n")
	}},
}

func TestASearchIsNotFooled(t *testing.T) { testRotations(t, lookalikes) }

func TestAGzippedFileMayBeOlderThanItsLastRows(t *testing.T) {
	withWatcher(t, "H\na\n", func(t *testing.T, d *folder, w *Watcher) {
		began := d.clock
		d.clock = d.clock.Add(time.Minute) // a script runs
		d.write("app.log", "b\n")
		contents(t, w)
		state, _ := w.Save()
		d.write("app.log", "c\n")
		d.rename("app.log", "app.log-20240309")
		d.compress("app.log-20240309", began)
		d.write("app.log", "H\nd\n")

		restarted, err := Watch(t.Context(), d.at("app.log"), Config{}, &state)
		require.NoError(t, err)
		defer restarted.Close()
		assert.Equal(t, "Habc Hd", contents(t, restarted))
	})
}

// A file is copied to its rotated name only after the next has been seen, still empty.
func TestTheCopyOfAFileThatWasReadIsNotReadAgain(t *testing.T) {
	withWatcher(t, "H\na\n", func(t *testing.T, d *folder, w *Watcher) {
		d.rename("app.log", "app.log.tmp")
		d.write("app.log", "")
		assert.Equal(t, "Ha ", contents(t, w))
		d.write("app.log-20240309", d.read("app.log.tmp"))
		d.write("app.log", "H\n")
		assert.Equal(t, "Ha H", contents(t, w))
		d.remove("app.log.tmp")
		d.setTime("", d.clock)
		time.Sleep(2 * linger)
		files, _ := w.Look()
		require.True(t, w.Drop(w.Spent(files)[0]))
		d.write("app.log", "b\n")
		assert.Equal(t, "Hb", contents(t, w))
	})
}

func TestAFileThatMayNotBeOpenedIsWaitedFor(t *testing.T) {
	for _, withAccounts := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			d := &folder{t: t, path: t.TempDir(), clock: time.Unix(4e9, 0)}
			var denied string
			w := &Watcher{ctx: t.Context(), path: d.at("app.log"), openFile: func(path string) (*os.File, error) {
				if path == d.at(denied) {
					return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrPermission}
				}
				return os.Open(path)
			}}
			deny := func(name string, span time.Duration) {
				set := func(name string) {
					w.mu.Lock()
					defer w.mu.Unlock()
					denied = name
				}
				set(name)
				time.Sleep(span)
				set("")
			}
			d.write("app.log", "H\na\n")
			require.NoError(t, w.start(nil, withAccounts))
			defer w.Close()

			d.rename("app.log", "app.log-20240309")
			d.write("app.log", "H\nb\n")
			deny("app.log", patience-time.Second)
			assert.Equal(t, "Ha Hb", contents(t, w))

			d.write("app.log", "c\n")
			d.copyAndTruncate("app.log-20240310")
			d.write("app.log", "H\nd\n")
			deny("app.log-20240310", patience-time.Second)
			assert.Equal(t, "Ha Hbc doubt Hd", contents(t, w))

			d.rename("app.log", "app.log-20240311")
			d.write("app.log", "H\ne\n")
			deny("app.log", patience+time.Second)
			_, err := w.Look()
			assert.ErrorIs(t, err, fs.ErrPermission)
		})
	}
}

// withAccounts runs a script on a watcher that has read app.log, and has inotify's help.
func withAccounts(t *testing.T, first string, script func(*folder, *Watcher)) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux gives an account of a folder")
	}
	synctest.Test(t, func(t *testing.T) {
		d := &folder{t: t, path: t.TempDir(), clock: time.Unix(4e9, 0)}
		d.write("app.log", first)
		w, err := Watch(t.Context(), d.at("app.log"), Config{}, nil)
		require.NoError(t, err)
		defer w.Close()
		contents(t, w)
		script(d, w)
	})
}

func TestOneWriteBetweenTheCopyAndTheTruncationIsNoticed(t *testing.T) {
	for _, c := range []struct{ first, between, want string }{
		{"H\na\n", "", "Ha b"}, {"H\na\n", "lost\n", "Ha doubt b"},
		{"H\n", "", "H b"}, {"", "", "b"}, {"", "lost\n", "b doubt"},
	} {
		withAccounts(t, c.first, func(d *folder, w *Watcher) {
			log, err := os.OpenFile(d.at("app.log"), os.O_WRONLY|os.O_APPEND, 0)
			require.NoError(t, err)
			copied, err := os.Create(d.at("app.log.1"))
			require.NoError(t, err)
			_, copyErr := copied.WriteString(c.first)
			if c.between != "" {
				_, err = log.WriteString(c.between)
			}
			require.NoError(t, errors.Join(err, copyErr, log.Truncate(0), log.Close(), copied.Close()))
			d.setTime("app.log.1", d.clock.Add(time.Second))
			d.clock = d.clock.Add(time.Second)
			d.write("app.log", "b\n")
			assert.Equal(t, c.want, contents(t, w), "%+v", c)
		})
	}
}

func TestTheWritesOfABusyFileAreNotCounted(t *testing.T) {
	withAccounts(t, "H\na\n", func(d *folder, w *Watcher) {
		counting := func() bool {
			contents(d.t, w)
			w.mu.Lock()
			defer w.mu.Unlock()
			return w.witness.file >= 0
		}
		log, err := os.OpenFile(d.at("app.log"), os.O_WRONLY|os.O_APPEND, 0)
		require.NoError(d.t, err)
		assert.True(d.t, counting())
		for range maxChanges + 1 {
			_, err = log.WriteString("b\n")
			require.NoError(d.t, err)
		}
		require.NoError(d.t, log.Close())
		assert.False(d.t, counting())
		time.Sleep(period)
		assert.True(d.t, counting())
	})
}

func TestASearchTakesOverWhenTheKernelDropsEvents(t *testing.T) {
	withAccounts(t, "H\na\n", func(d *folder, w *Watcher) {
		d.rename("app.log", "app.log-20240309")
		d.write("app.log", "H\nb\n")
		w.mu.Lock()
		w.ledger.settle()
		w.ledger.note(change{kind: overflowed})
		w.mu.Unlock()
		d.rename("app.log", "app.log-20240310")
		d.write("app.log", "H\nc\n")
		assert.Equal(t, "Ha Hb Hc", contents(t, w))
	})
}

func TestACompressedFileReadsAsThePlainOne(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	d := &folder{t: t, path: t.TempDir()}
	w := &Watcher{ctx: t.Context(), openFile: os.Open}
	for _, size := range []int{0, 1, sampleSize, sampleSize + 1, 2 * sampleSize, 300_000} {
		for _, nuls := range []int{0, 100_000} {
			text := []byte(strings.Repeat("\x00", nuls))
			for range size {
				text = append(text, byte('a'+rng.IntN(26)))
			}
			var zipped bytes.Buffer
			z := gzip.NewWriter(&zipped)
			_, err := z.Write(text)
			require.NoError(t, errors.Join(err, z.Close(), os.WriteFile(d.at("plain"), text, 0o600), os.WriteFile(d.at("packed"), zipped.Bytes(), 0o600)))
			plain, plainErr := w.open(d.at("plain"), false, Trace{})
			packed, err := w.open(d.at("packed"), true, Trace{})
			require.NoError(t, errors.Join(plainErr, err))
			packed.trace.Modified = plain.trace.Modified
			assert.Equal(t, plain.trace, packed.trace)
			for range 5 {
				from := rng.IntN(len(text) + 1)
				got, err := io.ReadAll(io.NewSectionReader(packed.content, int64(from), int64(len(text)-from)))
				require.NoError(t, err)
				assert.True(t, bytes.Equal(text[from:], got))
			}
			closeAll(plain, packed)
		}
	}
}
