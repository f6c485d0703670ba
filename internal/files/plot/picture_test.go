package plot

import (
	"encoding/xml"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
)

// picture is an SVG file read back.
type picture struct {
	Height float64 `xml:"height,attr"`
	Title  string  `xml:"title"`
	Paths  []struct {
		Class string `xml:"class,attr"`
		Data  string `xml:"d,attr"`
	} `xml:"path"`
	Texts []struct {
		Class string  `xml:"class,attr"`
		X     float64 `xml:"x,attr"`
		Y     float64 `xml:"y,attr"`
		Text  string  `xml:",chardata"`
	} `xml:"text"`
}

type xy struct{ x, y float64 }

func render(t require.TestingT, kind event.Kind, shapes ...Shape) picture {
	var p Panel
	for _, s := range shapes {
		p.Series = append(p.Series, Series{"s", s})
	}
	return parse(t, Figure{Kind: kind, Panels: []Panel{p}})
}

func parse(t require.TestingT, f Figure) (p picture) {
	require.NoError(t, xml.Unmarshal(f.SVG(), &p))
	return p
}

func (p picture) texts(class string) (all []string) {
	for _, t := range p.Texts {
		if t.Class == class {
			all = append(all, t.Text)
		}
	}
	return all
}

// strokes returns the unbroken parts of the paths of one class.
func (p picture) strokes(t require.TestingT, class string) (all [][]xy) {
	for _, path := range p.Paths {
		if path.Class != class {
			continue
		}
		for _, part := range strings.Split(strings.ReplaceAll(path.Data, "Z", ""), "M")[1:] {
			var stroke []xy
			for pair := range strings.SplitSeq(part, "L") {
				xs, ys, _ := strings.Cut(pair, " ")
				x, err := strconv.ParseFloat(xs, 64)
				require.NoError(t, err)
				y, err := strconv.ParseFloat(ys, 64)
				require.NoError(t, err)
				stroke = append(stroke, xy{x, y})
			}
			all = append(all, stroke)
		}
	}
	return all
}

// valueAt reads the value axis of a picture with one panel, as a person would.
func (p picture) valueAt(t *testing.T, y float64) float64 {
	var marks []xy
	for _, text := range p.Texts {
		if text.Class == "value" {
			v, err := strconv.ParseFloat(strings.ReplaceAll(text.Text, ",", ""), 64)
			require.NoError(t, err)
			marks = append(marks, xy{v, text.Y - 0.35*fontSize})
		}
	}
	a, b := marks[0], marks[len(marks)-1]
	return a.x + (y-a.y)/(b.y-a.y)*(b.x-a.x)
}

func lineOf(values ...float64) *Line {
	var l Line
	for i, v := range values {
		l.Add(event.Index(i), v)
	}
	return &l
}
