package sizing

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func usual() Policy {
	return Policy{Reader: Sink, Time: 100 * time.Millisecond, Bytes: 1 << 20, MinBatch: 1, MaxBatch: 1000, MaxCapacity: 4000, QueueLimit: 1e6}
}

func TestNext(t *testing.T) {
	const ms = float64(time.Millisecond)
	for name, c := range map[string]struct {
		change func(*Policy, *Measure)
		want   Size
	}{
		"a quick reader":            {func(*Policy, *Measure) {}, Size{4000, 1000, 1 << 16}},
		"a slow one":                {func(_ *Policy, m *Measure) { m.Nanoseconds = ms }, Size{100, 25, 100}},
		"a very slow one":           {func(_ *Policy, m *Measure) { m.Nanoseconds = 1000 * ms }, Size{2, 1, 1}},
		"one too quick to time":     {func(_ *Policy, m *Measure) { m.Nanoseconds = 0 }, Size{4000, 1000, 1 << 16}},
		"large values":              {func(_ *Policy, m *Measure) { m.Bytes = 1 << 16 }, Size{16, 4, 16}},
		"little room below":         {func(_ *Policy, m *Measure) { m.RoomBelow = 40 }, Size{40, 10, 40}},
		"and a filter":              {func(_ *Policy, m *Measure) { m.RoomBelow, m.Yield = 40, 0.125 }, Size{320, 80, 320}},
		"and one that passes none":  {func(_ *Policy, m *Measure) { m.RoomBelow, m.Yield = 40, 0 }, Size{4000, 1000, 1 << 16}},
		"and ten results for each":  {func(_ *Policy, m *Measure) { m.RoomBelow, m.Yield = 40, 10 }, Size{4, 1, 4}},
		"the first events":          {func(_ *Policy, m *Measure) { m.Batch, m.Seen = 2, 2 }, Size{16, 4, 1 << 16}},
		"a small batch, later":      {func(_ *Policy, m *Measure) { m.Batch = 2 }, Size{64, 16, 1 << 16}},
		"holding those above back":  {func(p *Policy, m *Measure) { p.HoldsBack, m.Batch = true, 2 }, Size{64, 16, 64}},
		"an operator grows quicker": {func(p *Policy, m *Measure) { p.HoldsBack, p.Reader, m.Batch = true, Operator, 2 }, Size{512, 128, 512}},
		"slow for each batch":       {func(_ *Policy, m *Measure) { m.Nanoseconds, m.WorthABatch = ms, 800 }, Size{1600, 800, 100}},
		"but with large values":     {func(_ *Policy, m *Measure) { m.Bytes, m.WorthABatch = 1<<16, 800 }, Size{16, 8, 16}},
		"a fixed capacity":          {func(p *Policy, m *Measure) { p.Fixed, m.Nanoseconds = 9000, ms }, Size{9000, 25, 100}},
	} {
		p, m := usual(), Measure{Batch: 1000, Seen: 1e6, Nanoseconds: 10, Bytes: 16, Yield: 1, RoomBelow: Unbounded}
		c.change(&p, &m)
		assert.Equal(t, c.want, p.Next(p.First(), m), name)
	}
}

func TestLoan(t *testing.T) {
	for _, c := range []struct {
		reader  Reader
		fixed   int
		backlog Backlog
		want    int
	}{
		{Operator, 0, Backlog{Bytes: 16}, 0},
		{SinkWorkers, 0, Backlog{Bytes: 16}, 0},
		{Sink, 0, Backlog{Bytes: 16}, 4000},
		{Sink, 0, Backlog{Bytes: 16, Slow: true}, 0},
		{Sink, 0, Backlog{Bytes: 1 << 16}, 16},
		{Join, 0, Backlog{Bytes: 16, Slow: true}, 4000},
		{Join, 0, Backlog{Bytes: 16, Closed: true}, 4},
		{Join, 10, Backlog{Bytes: 16}, 0},
		{SideJoin, 10, Backlog{Events: 5000}, 10_000},
		{SideJoin, 0, Backlog{Events: 900_000}, 1e6},
	} {
		p := usual()
		p.Reader, p.Fixed = c.reader, c.fixed
		assert.Equal(t, c.want, p.Loan(c.backlog), "%+v", c)
	}
}

func TestAMeterTellsTheCostOfABatchFromThatOfAnEvent(t *testing.T) {
	var perBatch, perEvent Meter
	var a, b Measure
	for _, n := range []int{1, 2, 8, 32} {
		a = perBatch.Add(n, time.Second, int64(2*n))
		b = perEvent.Add(n, time.Duration(n)*time.Second, 0)
	}
	assert.Equal(t, 128, a.WorthABatch)
	assert.Equal(t, 2.0, a.Yield)
	assert.Equal(t, Measure{Batch: 32, Seen: 43, Nanoseconds: 1e9, WorthABatch: 2}, b)
	assert.True(t, perEvent.Slow(2))
	assert.False(t, perBatch.Slow(2))
}
