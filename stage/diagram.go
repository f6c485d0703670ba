package stage

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mermaid draws the pipeline as a Mermaid flowchart: stages with their names
// and parameters, and edges with their types.
func (p *Pipeline) Mermaid() string {
	return p.draw(notation{
		head: "flowchart TD\n", edge: "  s%d -->|\"%s\"| s%d\n",
		stage: "  s%d[\"%s\"]\n", border: "  s%d([\"%s\"])\n",
		escape: func(text string) string {
			return markup.ReplaceAllStringFunc(text, func(found string) string {
				r, size := utf8.DecodeLastRuneInString(found)
				return fmt.Sprintf("%s#%d;", found[:len(found)-size], r)
			})
		},
	})
}

// markup matches what Mermaid could read as HTML, Markdown or a statement. The
// last character of each match goes by its number.
var markup = regexp.MustCompile(`^\PL|[^\pL\d (),./=-]|(?i)www\.|direction `)

// DOT draws the same in the language of Graphviz.
func (p *Pipeline) DOT() string {
	return p.draw(notation{
		head: "digraph pipeline {\n", tail: "}\n", edge: "  s%[1]d -> s%[3]d [label=\"%[2]s\"];\n",
		stage: "  s%d [shape=box, label=\"%s\"];\n", border: "  s%d [shape=box, style=rounded, label=\"%s\"];\n",
		escape: strings.NewReplacer(`"`, `\"`, `\`, `\\`, "&", "&amp;").Replace,
	})
}

// notation holds the formats of one graph language. A border is a source or sink.
type notation struct {
	head, stage, border, edge, tail string
	escape                          func(string) string
}

func (g notation) text(s string) string {
	return g.escape(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, s))
}

// qualifier matches the import path and package before a type's name.
var qualifier = regexp.MustCompile(`[\w./~%-]+\.`)

func (p *Pipeline) draw(g notation) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var b strings.Builder
	b.WriteString(g.head)
	for _, n := range p.nodes {
		format, label := g.stage, n.spec.Name
		if len(n.inputs) == 0 || len(n.outputs) == 0 {
			format = g.border
		}
		if name := n.name.Load(); name != nil {
			label = *name + " = " + label
		}
		fmt.Fprintf(&b, format, n.id, g.text(label))
	}
	for _, n := range p.nodes {
		for _, e := range n.inputs {
			if e.from.node.p == p {
				fmt.Fprintf(&b, g.edge, e.from.node.id, g.text(qualifier.ReplaceAllString(e.from.typ.Reflect.String(), "")), n.id)
			}
		}
	}
	b.WriteString(g.tail)
	return b.String()
}
