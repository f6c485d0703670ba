//go:build unix

package follow

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// folder is where app.log is rotated. Each write is a second later than the last.
type folder struct {
	t     *testing.T
	path  string
	clock time.Time
}

func (d *folder) at(name string) string { return filepath.Join(d.path, name) }

func (d *folder) write(name, text string) {
	f, err := os.OpenFile(d.at(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(d.t, err)
	_, err = f.WriteString(text)
	d.clock = d.clock.Add(time.Second)
	require.NoError(d.t, errors.Join(err, f.Close(), os.Chtimes(f.Name(), d.clock, d.clock), os.Chtimes(d.path, d.clock, d.clock)))
}

func (d *folder) rename(from, to string) { require.NoError(d.t, os.Rename(d.at(from), d.at(to))) }
func (d *folder) remove(name string)     { require.NoError(d.t, os.Remove(d.at(name))) }

func (d *folder) read(name string) string {
	text, err := os.ReadFile(d.at(name))
	require.NoError(d.t, err)
	return string(text)
}

func (d *folder) copyAndTruncate(to string) {
	d.write(to, d.read("app.log"))
	require.NoError(d.t, os.Truncate(d.at("app.log"), 0))
}

// zip writes the gzipped twin of a file.
func (d *folder) zip(name string) {
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	_, err := io.WriteString(z, d.read(name))
	require.NoError(d.t, errors.Join(err, z.Close()))
	d.write(name+".gz", zipped.String())
}

// contents reads every file of a watcher, and lists their texts and the gaps.
func contents(t *testing.T, w *Watcher) string {
	files, err := w.Look()
	require.NoError(t, err)
	var texts []string
	for _, f := range files {
		text := make([]byte, f.Size())
		_, err := f.Fetch(text, 0)
		require.NoError(t, err)
		if f.Gap != nil {
			text = []byte(map[bool]string{false: "doubt", true: "loss"}[f.Gap.Certain])
		}
		texts = append(texts, strings.ReplaceAll(string(text), "\n", ""))
	}
	return strings.Join(texts, " ")
}

// rotation begins with a watcher that has read app.log, and rotates it between two looks.
type rotation struct {
	first  string
	rotate func(*folder)
	want   string
	// wantRestarted is what a watcher finds that was down meanwhile, if that differs.
	wantRestarted string
}

var rotations = map[string]rotation{
	"not at all, with a backup": {first: "H\na\n", want: "Hab", rotate: func(d *folder) {
		d.write("app.log", "b\n")
		d.write("app.log.1", d.read("app.log"))
	}},
	"not at all, beside a file like a rotated one": {first: "H\n", want: "H", rotate: func(d *folder) {
		d.write("app-2024-03-09.log", "H\nother\n")
	}},
	"numbers that count down": {first: "H\na\n", want: "Hab Hc Hd He", rotate: func(d *folder) {
		d.write("app.log", "b\n")
		d.rename("app.log.0", "app.log.11")
		for i, text := range []string{"c", "d", "e"} {
			d.rename("app.log", fmt.Sprint("app.log.", 3-i))
			d.write("app.log", "H\n"+text+"\n")
		}
	}},
	"numbers that count up": {first: "H\na\n", want: "Haz Hb Hc Hd", rotate: func(d *folder) {
		for i, text := range []string{"b", "c", "d"} {
			d.rename("app.log", fmt.Sprint("app.log.", 9+i))
			d.write("app.log", "H\n"+text+"\n")
		}
		d.write("app.log.9", "z\n")
	}},
	"dates, with a late write and another log": {first: "H\na\n", want: "Haz Hb Hc", rotate: func(d *folder) {
		d.rename("app.log", "app-2024-03-09.log")
		d.write("app.log", "H\nb\n")
		d.rename("app.log", "app-2024-03-10.log")
		d.write("app.log", "H\nc\n")
		d.write("app-2024-03-09.log", "z\n")
		d.write("app-2.log", "H\nother\n")
	}},
	"gzipped, the last half-way": {first: "H\na\n", want: "Hab Hc Hd", rotate: func(d *folder) {
		d.write("app.log", "b\n")
		d.rename("app.log", "app.log-20240309")
		d.zip("app.log-20240309")
		d.remove("app.log-20240309")
		d.write("app.log", "H\nc\n")
		d.rename("app.log", "app.log-20240310")
		d.zip("app.log-20240310")
		d.write("app.log", "H\nd\n")
	}},
	"one is missing": {first: "H\na\n", want: "Ha Hc doubt Hd", rotate: func(d *folder) {
		d.remove("app.log.0")
		d.rename("app.log", "app.log.3")
		d.write("app.log.1", "H\nc\n")
		d.write("app.log", "H\nd\n")
	}},
	"an older file is written": {first: "H\na\n", want: "Ha doubt Hb", rotate: func(d *folder) {
		d.rename("app.log.0", "app.log-20240308")
		d.rename("app.log", "app.log-20240309")
		d.write("app.log-20240308", "z\n")
		d.write("app.log", "H\nb\n")
	}},
	"removed": {first: "H\na\n", want: "Ha doubt Hb", wantRestarted: "loss Hb", rotate: func(d *folder) {
		d.remove("app.log")
		d.write("app.log", "H\nb\n")
	}},
	"only a header, renamed": {first: "H\n", want: "Ha Hb", rotate: func(d *folder) {
		d.write("app.log", "a\n")
		d.rename("app.log.0", "app.log.2")
		d.rename("app.log", "app.log.1")
		d.write("app.log", "H\nb\n")
	}},
	"only a header, truncated": {first: "H\n", want: "Ha doubt Hb", wantRestarted: "Ha Hb", rotate: func(d *folder) {
		d.write("app.log", "a\n")
		d.rename("app.log.0", "app.log.2")
		d.copyAndTruncate("app.log.1")
		d.write("app.log", "H\nb\n")
	}},
	"truncated twice, and copied again": {first: "H\na\n", want: "Hab Hc doubt Hd", wantRestarted: "Hab Hc Hd", rotate: func(d *folder) {
		d.write("app.log", "b\n")
		d.copyAndTruncate("app.log-20240309")
		d.write("app.log", "H\nc\n")
		d.copyAndTruncate("app.log-20240310")
		d.write("app.log", "H\nd\n")
		d.write("app.log-20240311", d.read("app.log"))
	}},
}

func withWatcher(t *testing.T, first string, script func(*testing.T, *folder, *Watcher)) {
	synctest.Test(t, func(t *testing.T) {
		d := &folder{t: t, path: t.TempDir(), clock: time.Unix(4e9, 0)}
		d.write("app.log.0", "H\nold\n")
		d.write("app.log", first)
		w := &Watcher{ctx: t.Context(), path: d.at("app.log"), openFile: os.Open}
		require.NoError(t, w.start(nil, false))
		defer w.Close()
		require.Equal(t, strings.ReplaceAll(first, "\n", ""), contents(t, w))
		script(t, d, w)
	})
}

func TestASearchFindsWhatWasRotated(t *testing.T) { testRotations(t, rotations) }

func testRotations(t *testing.T, rotations map[string]rotation) {
	for name, c := range rotations {
		t.Run(name, func(t *testing.T) {
			withWatcher(t, c.first, func(t *testing.T, d *folder, w *Watcher) {
				state, _ := w.Save()
				c.rotate(d)
				assert.Equal(t, c.want, contents(t, w))

				restarted, err := Watch(t.Context(), d.at("app.log"), Config{}, &state)
				require.NoError(t, err)
				defer restarted.Close()
				if c.wantRestarted == "" {
					c.wantRestarted = c.want
				}
				assert.Equal(t, c.wantRestarted, contents(t, restarted), "after a restart")
			})
		})
	}
}

func TestFilesThatWereReadAreLetGo(t *testing.T) {
	withWatcher(t, "first\n", func(t *testing.T, d *folder, w *Watcher) {
		rotate := func(times int) {
			for range times {
				d.rename("app.log", d.clock.Format("app.log-20060102150405"))
				d.write("app.log", d.clock.String()+"\n")
			}
		}
		held := func() int {
			contents(t, w)
			files, _ := w.Look()
			return len(files) - len(w.Spent(files))
		}
		rotate(200)
		assert.Equal(t, 1+lingeringFiles, held())
		time.Sleep(linger)
		assert.Equal(t, 1+keptFiles, held())
		rotated, err := filepath.Glob(d.at("app.log-*"))
		require.NoError(t, err)
		for _, path := range rotated {
			require.NoError(t, os.Remove(path))
		}
		assert.Equal(t, 1, held())

		rotate(maxFiles)
		_, err = w.Look()
		assert.ErrorContains(t, err, "more than the limit of 1024 files are waiting")
	})
}
