package catalogue

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/functions.md")

const (
	pagePath = "../../../docs/functions.md"
	marker   = "<!-- The rest is written by: go test ./internal/harness/catalogue -update -->\n"
)

func TestPageMatchesTable(t *testing.T) {
	page, err := os.ReadFile(pagePath)
	require.NoError(t, err)
	introduction, tables, found := strings.Cut(string(page), marker)
	require.True(t, found, "the page has lost the line %s", marker)
	want := render(constructors(t))
	if *update {
		require.NoError(t, os.WriteFile(pagePath, []byte(introduction+marker+want), 0o644))
		return
	}
	assert.Equal(t, want, tables, "run: go test ./internal/harness/catalogue -update")
}

func render(parameters map[string][]string) string {
	var b strings.Builder
	for _, g := range table {
		fmt.Fprintf(&b, "\n### %s\n\n", g.title)
		if g.note != "" {
			fmt.Fprintf(&b, "%s\n\n", g.note)
		}
		b.WriteString("| function | formula | NaN | warm-up | cost | screamer | pandas | TA-Lib |\n|---|---|---|---|---|---|---|---|\n")
		for _, e := range g.entries {
			policy := string(cmp.Or(e.policy, ignore))
			if s := e.subjects[0]; s.takesBars() && e.policy != inherited {
				policy += " (" + s.fields() + ")"
			}
			warmup, inWords := strings.CutPrefix(e.warmup, inheritedWarmup)
			if !inWords {
				warmup = strings.NewReplacer("*", "·", "-", "−").Replace(warmup)
			}
			for _, cell := range []string{
				code(e.name + "(" + strings.Join(parameters[e.name], ", ") + ")"),
				strings.ReplaceAll(e.formula, "|", `\|`), policy, warmup, cmp.Or(e.cost, "O(1)"),
				code(e.peers.screamer), code(e.peers.pandas), code(e.peers.talib),
			} {
				fmt.Fprintf(&b, "| %s ", cell)
			}
			b.WriteString("|\n")
		}
	}
	return b.String()
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}
