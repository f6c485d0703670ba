package plot

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
)

func TestValueLabels(t *testing.T) {
	for want, values := range map[string][]float64{
		"-1.0 -0.5 0.0 0.5 1.0":       {-1, 1},
		"-200,000 -100,000 0 100,000": {-2e5, 1.5e5},
		"4.96 4.98 5.00 5.02 5.04":    {5, 5},
		"-1e+308 0 1e+308":            {-math.MaxFloat64, math.MaxFloat64},
		"0 1e-09 2e-09 3e-09 4e-09":   {0, 4e-9},
		"999,999.9990 999,999.9995 1,000,000.0000 1,000,000.0005 1,000,000.0010": {1e6 - 0.001, 1e6 + 0.001},
	} {
		assert.Equal(t, want, strings.Join(render(t, event.Ticks, lineOf(values...)).texts("value"), " "))
	}
}

func TestTimeLabels(t *testing.T) {
	start := time.Date(2023, 12, 31, 23, 0, 0, 0, time.UTC)
	for span, want := range map[time.Duration]string{
		0:              "23:00:00|2023-12-31",
		2:              ":00.000000000|2023-12-31 23:00|:00.000000001|:00.000000002",
		time.Second:    "23:00:00.000|2023-12-31|23:00:00.200|",
		2 * time.Hour:  "|23:45|00:00|2024-01-01|00:15|",
		60 * day:       "Jan 1|2024|Jan 8|Jan 15|",
		365 * day:      "Jan|2024|Feb|Mar|",
		30 * 365 * day: "2024|2026|2028|",
	} {
		var l Line
		l.Add(event.Index(start.UnixNano()), 0)
		l.Add(event.Index(start.Add(span).UnixNano()), 1)
		p := render(t, event.Times, &l)
		assert.Contains(t, strings.Join(p.texts("index"), "|"), want)
		assert.Equal(t, []string{"time (UTC)"}, p.texts("note"))
	}
}

func TestNoData(t *testing.T) {
	p := render(t, event.Unknown, &Line{}, &Band{}, &Candles{})
	assert.Equal(t, []string{"no data"}, p.texts("note"))
	assert.Empty(t, p.texts("value"))
	assert.Equal(t, []string{"no data", "row"}, render(t, event.Positional, lineOf(math.NaN())).texts("note"))
}

func TestAnyRangeGivesASanePicture(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	centres := []float64{0, 5e-324, 1e-300, -1, 1e9, 1e18, 1e308, math.MaxFloat64, -math.MaxFloat64}
	for range 600 {
		kind := []event.Kind{event.Ticks, event.Times}[rng.IntN(2)]
		span := rng.Uint64() >> rng.IntN(65)
		room := math.MaxUint64 - span
		first := []uint64{0, room, rng.Uint64N(max(room, 1))}[rng.IntN(3)]
		offsets := []uint64{0, span}
		for range rng.IntN(6) {
			offsets = append(offsets, rng.Uint64N(max(span, 1)))
		}
		slices.Sort(offsets)
		a, b := centres[rng.IntN(len(centres))], centres[rng.IntN(len(centres))]
		b = []float64{b, a, math.Nextafter(a, 0), a * rng.Float64()}[rng.IntN(4)]
		line, band, candles := &Line{}, &Band{}, &Candles{Kind: kind, StartStamped: rng.IntN(2) == 0}
		for _, offset := range offsets {
			at := event.Index(first + offset + 1<<63)
			a, b = b, a
			line.Add(at, a)
			band.Add(at, a, b)
			candles.Add(at, event.Bar{Open: a, High: max(a, b), Low: min(a, b), Close: b})
		}
		checkSane(t, render(t, kind, []Shape{line, band, candles}[:2+rng.IntN(2)]...))
	}
}

func checkSane(t *testing.T, p picture) {
	border := p.strokes(t, "border")[0]
	require.NotEmpty(t, p.strokes(t, "line"))
	for _, class := range []string{"line", "dots", "band", "rising", "falling", "grid"} {
		for _, at := range slices.Concat(p.strokes(t, class)...) {
			inside := at.x >= border[0].x-1 && at.x <= border[2].x+1 && at.y >= border[0].y-1 && at.y <= border[2].y+1
			require.True(t, inside, "%s at %v leaves %v", class, at, border)
		}
	}
	values := p.texts("value")
	require.GreaterOrEqual(t, len(values), 2)
	require.Len(t, slices.Compact(slices.Clone(values)), len(values), "labels repeat")
	require.NotEmpty(t, p.texts("index"))
	ends := map[float64]float64{} // of the last label on each line
	for _, text := range p.Texts {
		if text.Class == "index" {
			half := textWidth(text.Text) / 2
			require.GreaterOrEqual(t, text.X-half, ends[text.Y], "labels overlap: %q", p.texts("index"))
			require.LessOrEqual(t, text.X+half, float64(figureWidth))
			ends[text.Y] = text.X + half
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const name = `</title><script>"a" & 'b' ]]> %s`
	f := Figure{Title: name, Panels: []Panel{{name, []Series{{name, lineOf(1)}, {"\x00\x1b\xff\uFFFE温", lineOf(2)}}}}}
	p := parse(t, f)
	assert.Equal(t, name, p.Title)
	assert.Equal(t, []string{name}, p.texts("title"))
	assert.Equal(t, []string{name}, p.texts("heading"))
	assert.Equal(t, []string{name, "\uFFFD\uFFFD\uFFFD\uFFFD温"}, p.texts("legend"))
	assert.NotContains(t, string(f.HTML()), "<script")
}

func TestLongLegendsWrapAndLongNamesAreCut(t *testing.T) {
	series := slices.Repeat([]Series{{"a sensor", lineOf(1)}}, 40)
	series = append(series, Series{strings.Repeat("long ", 1000), lineOf(1)}, Series{"", lineOf(1)})
	p := parse(t, Figure{Panels: []Panel{{Series: series}}})
	names := p.texts("legend")
	require.Len(t, names, 41)
	assert.True(t, strings.HasSuffix(names[40], "…"))
	for _, text := range p.Texts {
		if text.Class == "legend" {
			assert.Less(t, text.X+textWidth(text.Text), float64(figureWidth))
			assert.Less(t, text.Y, p.strokes(t, "border")[0][0].y)
		}
	}
}
