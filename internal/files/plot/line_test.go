package plot

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
)

func TestFewPointsAreDrawnWhereTheAxisSays(t *testing.T) {
	values := []float64{10, 12.5, 11, 17}
	p := render(t, event.Positional, lineOf(values...))
	strokes := p.strokes(t, "line")
	require.Len(t, strokes, 1)
	require.Len(t, strokes[0], len(values))
	marks := p.strokes(t, "ticks")
	for i, at := range strokes[0] {
		assert.InDelta(t, values[i], p.valueAt(t, at.y), 0.03)
		assert.InDelta(t, marks[i][0].x, at.x, 0.6)
	}
	assert.Equal(t, []string{"0", "1", "2", "3"}, p.texts("index"))
	assert.Len(t, p.strokes(t, "dots"), len(values))
}

func TestGaps(t *testing.T) {
	var lengths []int
	l := lineOf(math.NaN(), 1, 2, math.NaN(), 3, math.Inf(1), math.Inf(-1), 4, 5, 6, math.NaN())
	for _, s := range render(t, event.Ticks, l).strokes(t, "line") {
		lengths = append(lengths, len(s))
	}
	assert.Equal(t, []int{2, 1, 3}, lengths)
}

func TestALonePointAmongManyIsADot(t *testing.T) {
	values := append(make([]float64, 200), math.NaN(), 7, math.NaN(), 0, 0)
	p := render(t, event.Ticks, lineOf(values...))
	dots := p.strokes(t, "dots")
	require.Len(t, dots, 1)
	assert.InDelta(t, 7, p.valueAt(t, dots[0][0].y), 0.03)
}

func TestSpikesAndGapsSurviveAMillionEvents(t *testing.T) {
	const n = 1_000_000
	var l Line
	for i := range n {
		v := math.Sin(float64(i))
		switch {
		case i == 123_457:
			v = 50
		case i == 876_543:
			v = -30
		case i >= 500_000 && i < 510_000:
			v = math.NaN()
		}
		l.Add(event.Index(i-n/2), v)
	}
	assert.Less(t, cap(l.trace.columns), 2*maxColumns)

	p := render(t, event.Ticks, &l)
	strokes := p.strokes(t, "line")
	require.Len(t, strokes, 2)
	all := slices.Concat(strokes...)
	assert.Less(t, len(all), 4*figureWidth)
	row := func(at xy) float64 { return (at.x - all[0].x) / (all[len(all)-1].x - all[0].x) * n }
	assert.InDelta(t, 510_000, row(strokes[1][0]), 200)
	var spikes []xy
	for _, at := range all {
		if v := p.valueAt(t, at.y); math.Abs(v) > 1.5 {
			spikes = append(spikes, xy{row(at), math.Round(v)})
		}
	}
	require.Len(t, spikes, 2)
	assert.InDelta(t, 123_457, spikes[0].x, 200)
	assert.InDelta(t, 876_543, spikes[1].x, 200)
	assert.Equal(t, []float64{50, -30}, []float64{spikes[0].y, spikes[1].y})
}

func TestWideningEqualsKnowingTheWidth(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var tr trace
	var points []point
	at := event.Index(-5e6)
	for range 100_000 {
		at += event.Index(rng.IntN(3) * rng.IntN(200))
		points = append(points, point{at, rng.NormFloat64()})
		tr.add(at, points[len(points)-1].value)
	}
	require.Greater(t, len(tr.columns), 2*figureWidth)
	byValue := func(a, b point) int { return int(math.Copysign(1, a.value-b.value)) }
	for _, got := range tr.columns {
		n := 1
		for n < len(points) && points[n].at>>tr.shift == points[0].at>>tr.shift {
			n++
		}
		in := points[:n]
		require.Equal(t, column{in[0], slices.MinFunc(in, byValue), slices.MaxFunc(in, byValue), in[n-1], false}, got)
		points = points[n:]
	}
	assert.Empty(t, points)
}

func TestBand(t *testing.T) {
	var b Band
	for i, edges := range [][2]float64{{1, 4}, {6, 2}, {3, math.Inf(1)}, {math.NaN(), 9}, {0, 5}} {
		b.Add(event.Index(i), edges[0], edges[1])
	}
	p := render(t, event.Ticks, &b)
	var got [][]float64
	for _, outline := range p.strokes(t, "band") {
		var values []float64
		for _, at := range outline {
			values = append(values, math.Round(p.valueAt(t, at.y)))
		}
		got = append(got, values)
	}
	assert.Equal(t, [][]float64{{4, 6, 2, 1}, {5, 0}}, got)
}

func TestPointsAreMarkedAndNeverJoined(t *testing.T) {
	var points Points
	for i := range 2 * fewPoints {
		points.Add(event.Index(i), float64(i%7))
	}
	points.Add(2*fewPoints, math.NaN())
	p := render(t, event.Ticks, &points)
	assert.Empty(t, p.strokes(t, "line"))
	dots := p.strokes(t, "dots")
	require.Len(t, dots, 2*fewPoints)
	for i, dot := range dots {
		assert.InDelta(t, i%7, p.valueAt(t, dot[0].y), 0.03)
	}
}
