package source_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func zipped(t *testing.T, text string) string {
	var out bytes.Buffer
	z := gzip.NewWriter(&out)
	_, err := io.WriteString(z, text)
	require.NoError(t, errors.Join(err, z.Close()))
	return out.String()
}

// parseSecond reads a line such as "7 text" as that text in the 7th second of 1970.
func parseSecond(line string) (at time.Time, text string, err error) {
	if strings.HasPrefix(line, "#") {
		return at, "", source.SkipRow
	}
	var second int64
	_, err = fmt.Sscan(line, &second, &text)
	if text != "timeless" {
		at = time.Unix(second, 0)
	}
	return at, text, err
}

func printLog(t *testing.T, text string, opts ...source.FileOption) (string, error) {
	got, err := printed(t, func(p *stage.Pipeline) stage.Stream[string] {
		return source.LinesFunc(p, saveFile(t, "app.log", text), parseSecond, opts...)
	})
	return strings.ReplaceAll(got, "1970-01-01T00:00:", ""), err
}

func TestLinesAreReadAsTheyStand(t *testing.T) {
	const text = "\ufeffone, \"two\"\r\n\n  three\rfour"
	for _, saved := range []string{text, zipped(t, text)} {
		p := stage.NewPipeline()
		got := sink.Collect(source.Lines(p, saveFile(t, "f", saved)))
		none := sink.Collect(source.Lines(p, saveFile(t, "empty", "")))
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, []string{`one, "two"`, "", "  three", "four"}, got.Values())
		assert.Empty(t, none.Values())
	}
}

func TestLinesFuncTakesTheOptionsOfOtherFiles(t *testing.T) {
	const text = "# comment\n2 b\n \n1 a\n3 c\n"
	for _, option := range []source.FileOption{source.Lateness(time.Second), source.Sort()} {
		got, err := printLog(t, text, option)
		require.NoError(t, err)
		assert.Equal(t, "01Z,a 02Z,b 03Z,c", got)
	}
	got, err := printLog(t, text+"4 timeless", source.NoIndex())
	require.NoError(t, err)
	assert.Equal(t, "b a c timeless", got)

	_, err = printLog(t, text)
	assert.ErrorContains(t, err, "app.log: line 4: the index steps back")
}

func TestLinesThatAreBad(t *testing.T) {
	t.Parallel()
	long := "2 " + strings.Repeat("x", 17<<20)
	for line, want := range map[string]string{
		"x y":           "expected integer",
		"2 timeless":    "the parse function gave no time",
		"99999999999 y": "is out of range",
		long:            "longer than the limit of 16 MiB",
	} {
		text := "1 a\r\n" + line + "\r\n3 c\r\nlast\r\n"
		_, err := printLog(t, text)
		assert.ErrorContains(t, err, "Lines(app.log)")
		assert.ErrorContains(t, err, "app.log: line 2: ")
		assert.ErrorContains(t, err, want)

		var bad []string
		got, err := printLog(t, text, source.OnBadRow(func(e *source.FileError) { bad = append(bad, fmt.Sprintf("%d:%.3s", e.Line, e.Text)) }))
		require.NoError(t, err)
		assert.Equal(t, "01Z,a 03Z,c", got)
		assert.Equal(t, []string{"2:" + line[:3], "4:las"}, bad)
	}
}

func TestOptionsThatDoNotSuitLines(t *testing.T) {
	for want, opts := range map[string][]source.FileOption{
		"no columns, header or spelling of times": {source.Where("a", "b")},
		"need source.Follow":                      {source.FromEnd()},
		"has no end to start at":                  {source.FromEnd(), source.Follow(), fromText("")},
		"cannot go with source.FromReader":        {source.FromFiles("a"), source.Follow()},
		"the list is empty":                       {source.FromFiles()},
		"source.OnGap: its function is nil":       {source.Follow(), source.OnGap(nil)},
	} {
		_, err := printLog(t, "", opts...)
		assert.ErrorContains(t, err, want)
	}
	_, err := printed(t, func(p *stage.Pipeline) stage.Stream[int] { return source.LinesFunc[int](p, "f", nil) })
	assert.ErrorContains(t, err, "its function is nil")
}
