package catalogue

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/functions and docs/screamer.md")

const (
	docsPath = "../../../docs/"
	marker   = "<!-- The rest is written by: go test ./internal/harness/catalogue -update -->\n"
)

// requirePageEnds checks the part of a page that follows the marker, or rewrites it.
func requirePageEnds(t *testing.T, name, want string) {
	t.Helper()
	page, err := os.ReadFile(docsPath + name)
	require.NoError(t, err)
	introduction, tables, found := strings.Cut(string(page), marker)
	require.True(t, found, "%s has lost the line %s", name, marker)
	if *update {
		require.NoError(t, os.WriteFile(docsPath+name, []byte(introduction+marker+want), 0o644))
		return
	}
	assert.Equal(t, want, tables, "%s: run go test ./internal/harness/catalogue -update", name)
}

func TestPagesMatchTable(t *testing.T) {
	parameters := constructors(t)
	for name, groups := range pages {
		var b strings.Builder
		for _, g := range groups {
			fmt.Fprintf(&b, "\n## %s\n\n", g.title)
			if g.note != "" {
				fmt.Fprintf(&b, "%s\n\n", g.note)
			}
			rows := [][]string{{"function", "formula", "NaN", "warm-up", "cost", "screamer", "pandas", "TA-Lib"}}
			for _, e := range g.entries {
				rows = append(rows, e.cells(parameters[e.name]))
			}
			b.WriteString(markdown(rows))
		}
		requirePageEnds(t, "functions/"+name, b.String())
	}
}

func (e entry) cells(parameters []string) []string {
	policy := string(cmp.Or(e.policy, ignore))
	if s := e.subjects[0]; s.takesBars && e.policy != inherited {
		policy += " (" + s.reads + ")"
	}
	warmup, inWords := strings.CutPrefix(e.warmup, inheritedWarmup)
	if !inWords {
		warmup = strings.NewReplacer("*", "·", "-", "−").Replace(warmup)
	}
	return []string{
		code(e.name + "(" + strings.Join(parameters, ", ") + ")"), e.formula, policy, warmup, cmp.Or(e.cost, "O(1)"),
		codes(e.peers.screamer), code(e.peers.pandas), code(e.peers.talib),
	}
}

// markdown lays out a table whose first row is its header. It leaves out a column
// that has nothing under that.
func markdown(rows [][]string) string {
	lines, rule := make([]string, len(rows)), ""
	for column := range rows[0] {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			continue
		}
		rule += "|---"
		for i, row := range rows {
			lines[i] += "| " + strings.ReplaceAll(row[column], "|", `\|`) + " "
		}
	}
	return strings.Join(slices.Insert(lines, 1, rule), "|\n") + "|\n"
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

// codes is code for names with spaces between them.
func codes(names string) string { return code(strings.ReplaceAll(names, " ", "`, `")) }
