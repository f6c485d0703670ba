package syntax

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/internal/files/lines"
)

// Lines of random marks come upon every way to place a quote.
func TestAGridHasOnlyTheRowsThatReadGives(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, layout := range []Layout{
		{Separator: ',', Width: 3}, {Separator: ',', Width: 1}, {Separator: '\t', Width: 2}, {Separator: ' ', Width: 2},
		{Separator: ';', Width: 3, Names: []string{"1", "a"}}, {Separator: ',', Width: 2, Quotes: NoQuotes},
	} {
		sep := string(layout.Separator)
		marks := []string{sep, sep, `"`, `"`, `""`, "1", "1", "a", " ", "\u00a0", "¬", "\n"}
		var text strings.Builder
		for range 200_000 {
			text.WriteString(marks[rng.IntN(len(marks))])
		}
		var g Grid
		f := NewCSV(layout)
		new(CSVCutter).Cut(&g, f, text.String()+"\n")
		require.Greater(t, len(g.Rows), 20)
		for i, s := range g.Rows {
			var want, got Row
			line := g.Text[s.From():s.To()]
			err := lines.Input{Reader: strings.NewReader(line + "\n")}.Read(t.Context(), func(cur lines.Cursor) error { return f.Read(&cur, &want) })
			require.NoError(t, err, "%q", line)
			g.Fill(f, &got, i)
			require.Equal(t, want.Cells, got.Cells, "%q", line)
			require.False(t, want.Wordy)
			for k, quoted := range got.quoted {
				require.Equal(t, k < len(want.quoted) && want.quoted[k], quoted, "%q", line)
			}
			if i == 300 {
				break
			}
		}
	}
}
