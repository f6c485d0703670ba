package stage_test

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func named(name string) *stage.Pipeline {
	p := small()
	sink.Discard(source.Slice(p, []map[string]*event.Pair[time.Time, float64]{}).Named(name))
	return p
}

func TestGraphsShowTypesWithoutTheirPackages(t *testing.T) {
	assert.Equal(t, `digraph pipeline {
  s0 [shape=box, style=rounded, label="eth = Slice"];
  s1 [shape=box, style=rounded, label="Discard"];
  s0 -> s1 [label="map[string]*Pair[Time,float64]"];
}
`, named("eth").DOT())
}

func TestNamesStayTextInGraphs(t *testing.T) {
	mermaidLabel := regexp.MustCompile(`(?m)^  s0\(\["((?:[\pL\d (),./=-]|#\d+;)*)"\]\)$`)
	dotLabel := regexp.MustCompile(`(?m)^  s0 \[shape=box, style=rounded, label=("(?:[^"\\&]|\\["\\]|&amp;)*")\];$`)
	// These begin a list, code or a link in Markdown, or a statement in Mermaid.
	markup := regexp.MustCompile(`^[\d -]|www\.|direction\s`)
	for _, name := range []string{
		`"]) --> evil(["x`, `"]; evil -> s0 [label="`, "<img src=x onerror=alert(1)>", "`**bold**`", `\N\l\`, "&lt;#35;", "%%{init}%%",
		"fa:fa-car $$x$$", "a\nclick s0 call f()", "- item", "1. first", "    code", "see www.example.com", "direction LR", "Größe 温度",
	} {
		p, want := named(name), strings.ReplaceAll(name, "\n", " ")+" = Slice"

		found := mermaidLabel.FindStringSubmatch(p.Mermaid())
		require.NotNil(t, found, p.Mermaid())
		assert.Equal(t, want, html.UnescapeString(strings.ReplaceAll(found[1], "#", "&#")))
		assert.NotRegexp(t, markup, found[1])

		found = dotLabel.FindStringSubmatch(p.DOT())
		require.NotNil(t, found, p.DOT())
		text, err := strconv.Unquote(found[1])
		require.NoError(t, err)
		assert.Equal(t, want, html.UnescapeString(text))
	}
}
