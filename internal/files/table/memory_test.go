package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/files/dialect"
	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

func cursorOver(text string) (cur lines.Cursor) {
	_ = lines.Input{Reader: strings.NewReader(text)}.Read(context.Background(), func(c lines.Cursor) error {
		cur = c // a string needs no closing, so the cursor outlives the call
		return nil
	})
	return cur
}

// describeRow reads all that a source would: the numbers, a second time, and the
// index, which a row with "carry" takes from the one before.
func describeRow(r *Reader) string {
	if r.Has(&syntax.Column{Name: "carry"}) {
		r.CarryIndex()
		return fmt.Sprint(r.Index())
	}
	columns, err := r.Numeric()
	out := []any{err}
	for i := range columns {
		v, err := r.Float(&columns[i])
		out = append(out, v, err)
	}
	due, _ := r.Time(&syntax.Column{Name: "due"})
	i, err := r.Index()
	return fmt.Sprint(out, due, r.Kind(), i, err)
}

func TestRestoredReaderGoesOnTheSame(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	for text, config := range map[string]dialect.Config{
		"Report\n\ndate;v;v;due\n13/02/2024;1,5;7;02/13/2024\n01/03/2024;1.234;8;01/03/2024\n":                   {},
		"time,v\n2024-10-27 01:00,1\n2024-10-27 02:00,2\n2024-10-27 02:00,3\n2024-10-27 03:00,4\n":               {Stamp: stamp.Config{Zone: berlin}},
		"Time (GMT-5)   v\n2024-03-14 00:00-06:00   1\n2024-03-14 06:00-12:00   2\n2024-03-15 00:00-06:00   2\n": {},
		"Time (s),v,note\n0.5,1\n1,2\n2,3\n":                                                   {},
		"#Fields: date time v\n2024-03-14 09:00:00:5 -\n#Date: x\n2024-03-14 09:00:00:250 2\n": {},
		"time,v\nDec 31 23:00,1 EUR\nJan 1 01:00,2 EUR\nJan 2 01:00,3 EUR\n":                   {Stamp: stamp.Config{FirstYear: 2023}},
		"time,ampm,tz,v\n2024-03-14 11:00,AM,-05:00,1\n2024-03-14 1:00,PM,-04:00,2\n":          {},
		"tick,v\n1,1\n1710408600,2\n":                                                          {},
		"1,2\n3,4\n5,6\n":                                                                      {},
		"year,month,k,v\n2024,1,a,1\n2024,2,b,2\n2024,3,a,3\n":                                 {Where: []dialect.Match{{Column: "k", Values: []string{"a"}}}},
		"{\"carry\":1}\n{\"ts\":5,\"v\":1}\n{\"carry\":1}\n{\"v\":2,\"ts\":6}":                 {JSON: true},
	} {
		// With resume set, each row is read by a new reader, from a saved memory.
		read := func(resume bool) (rows []string) {
			r := NewReader(config)
			require.NoError(t, r.Start(cursorOver(text)))
			for {
				if resume {
					saved, cur := r.Memory(), r.Cursor()
					data, err := codec.Marshal(&saved)
					require.NoError(t, err)
					var loaded Memory
					require.NoError(t, codec.Unmarshal(data, &loaded))
					r = NewReader(config)
					r.Restore(loaded)
					r.Continue(cur)
				}
				err := r.Next()
				if errors.Is(err, io.EOF) {
					require.NoError(t, r.Finish())
					return rows
				}
				require.NoError(t, err)
				rows = append(rows, describeRow(r))
			}
		}
		want := read(false)
		assert.Greater(t, len(want), 1, text)
		assert.NotContains(t, strings.Join(want, ""), "column", "an error names its column")
		assert.Equal(t, want, read(true), text)
	}
}

func TestNextFileMayNameItsIndexAnew(t *testing.T) {
	r := NewReader(dialect.Config{})
	var got []string
	for _, text := range []string{"Time GMT-05:00,v\n2024-03-09 12:00,1\n", "v;Time GMT-04:00\n1;2024-03-10 12:00\n"} {
		require.NoError(t, r.Start(cursorOver(text)))
		require.NoError(t, r.Next())
		i, err := r.Index()
		require.NoError(t, err)
		got = append(got, r.Kind().Format(i))
	}
	assert.Equal(t, []string{"2024-03-09T17:00:00Z", "2024-03-10T16:00:00Z"}, got)
}
