package lines

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/text/encoding/unicode"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// spellings returns some lines, and the ways in which a file may hold them.
func spellings(t *testing.T, rng *rand.Rand) (lines []string, files map[string][]byte) {
	var text []byte
	for range 6000 {
		line := strings.Repeat("é", 1+rng.IntN(60))
		lines, text = append(lines, line), append(text, line+[]string{"\n", "\n", "\r\n", "\r"}[rng.IntN(4)]...)
	}
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	_, err := z.Write(text)
	require.NoError(t, errors.Join(err, z.Close()))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)
	require.NoError(t, err)
	return lines, map[string][]byte{
		"mixed": text, "unix": []byte(strings.Join(lines, "\n") + "\n"), "gzip": zipped.Bytes(), "UTF-16": wide,
		"NULs and a mark": append(append(make([]byte, 10_000), "\ufeff"...), text...),
	}
}

func TestAStoredFileGoesOnFromAnyPlace(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	want, files := spellings(t, rng)
	for name, content := range files {
		in := Input{Path: filepath.Join(t.TempDir(), "f")}
		require.NoError(t, os.WriteFile(in.Path, content, 0o600))
		for in.From.Line < len(want) {
			in.Unchanged = rng.IntN(2) == 0
			require.NoError(t, in.Read(t.Context(), func(cur Cursor) error {
				for range min(rng.IntN(2500), len(want)-cur.Line) {
					line, err := cur.Next()
					require.NoError(t, err)
					require.Equal(t, want[cur.Line-1], line, name)
					if rng.IntN(100) == 0 {
						cur.Place()
					}
				}
				in.From = cur.Place()
				return nil
			}), name)
		}
		err := in.Read(t.Context(), func(cur Cursor) error { _, err := cur.Next(); return err })
		require.ErrorIs(t, err, io.EOF, name)
	}
}

// growingBytes is a file of which only the start has been written.
type growingBytes struct {
	all  []byte
	size int
}

func (g *growingBytes) Size() int64 { return int64(g.size) }

func (g *growingBytes) Fetch(p []byte, offset int64) (int, error) {
	return copy(p, g.all[min(int(offset), g.size):g.size]), nil
}

func TestAGrowingFileGoesOnFromAnyPlace(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	want, files := spellings(t, rng)
	for name, content := range files {
		file := &growingBytes{all: content}
		text := Grow(file, Place{})
		cur := text.Start
		for file.size < len(content) {
			file.size = min(len(content), file.size+1+rng.IntN(len(content)/200))
			if rng.IntN(10) == 0 {
				text.Close()
				text = Grow(file, cur.Place())
				cur = text.Start
			}
			cur.NoWait = true
			line, err := cur.Next()
			for ; err == nil; line, err = cur.Next() {
				require.Equal(t, want[cur.Line-1], line, name)
			}
			require.ErrorIs(t, err, ErrWouldWait, name)
		}
		require.Equal(t, len(want), cur.Line, name)
		text.Close()
	}
}

func TestAPlaceInAnotherTextIsRefused(t *testing.T) {
	var end Place
	read := func(text string) error {
		return Input{Reader: strings.NewReader(text), From: end}.Read(t.Context(), func(cur Cursor) error {
			for {
				if _, err := cur.Next(); err != nil {
					end = cur.Place()
					return err
				}
			}
		})
	}
	require.ErrorIs(t, read("one\ntwo"), io.EOF)
	require.ErrorIs(t, read("one\ntwo"), io.EOF)
	for _, other := range []string{"one\n", "One\ntwo", "one\ntwofold\n"} {
		require.ErrorIs(t, read(other), ErrChanged, other)
	}
}
