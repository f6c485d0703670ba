package filter

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// section is a recursive filter of the second order:
//
//	y = b0·x + b1·x′ + b2·x″ − a1·y′ − a2·y″
type section struct {
	b0, b1, b2, a1, a2 float64
	// level is the output once a constant 1 has passed for ever. It comes from the
	// design, since the sums of the coefficients cancel at a low cutoff.
	level float64
}

// past is a section's last two inputs and outputs.
type past struct {
	x1 float64 `checkpoint:"x1"`
	x2 float64 `checkpoint:"x2"`
	y1 float64 `checkpoint:"y1"`
	y2 float64 `checkpoint:"y2"`
}

// run filters in to out, which may be the same slice.
func (c *section) run(p *past, in, out []float64) {
	b0, b1, b2, a1, a2 := c.b0, c.b1, c.b2, c.a1, c.a2
	x1, x2, y1, y2 := p.x1, p.x2, p.y1, p.y2
	out = out[:len(in)]
	for i, x := range in {
		// y′ comes last, since it is the one term that the loop must wait for.
		y := float64(b0*x) + float64(b1*x1) + float64(b2*x2) - float64(a2*y2) - float64(a1*y1)
		x1, x2, y1, y2 = x, x1, y, y1
		out[i] = y
		if isFaint(y) && isFaint(y2) {
			y1, y2 = 0, 0 // rounding would keep subnormal numbers, which are slow, ringing for ever
		}
	}
	*p = past{x1, x2, y1, y2}
}

// runTwo is run for this section and then the next. Each waits for its own last output,
// so two in one loop take hardly longer than one.
func (c *section) runTwo(d *section, p, q *past, in, out []float64) {
	x1, x2, y1, y2 := p.x1, p.x2, p.y1, p.y2
	u1, u2, z1, z2 := q.x1, q.x2, q.y1, q.y2
	out = out[:len(in)]
	for i, x := range in {
		y := float64(c.b0*x) + float64(c.b1*x1) + float64(c.b2*x2) - float64(c.a2*y2) - float64(c.a1*y1)
		z := float64(d.b0*y) + float64(d.b1*u1) + float64(d.b2*u2) - float64(d.a2*z2) - float64(d.a1*z1)
		x1, x2, y1, y2 = x, x1, y, y1
		u1, u2, z1, z2 = y, u1, z, z1
		out[i] = z
		if isFaint(y) && isFaint(y2) {
			y1, y2 = 0, 0
		}
		if isFaint(z) && isFaint(z2) {
			z1, z2 = 0, 0
		}
	}
	*p, *q = past{x1, x2, y1, y2}, past{u1, u2, z1, z2}
}

// isFaint reports whether x is 0 or subnormal.
func isFaint(x float64) bool { return math.Float64bits(x)<<1 < 1<<53 }

// defineCascade makes the filter that passes its samples through the sections in turn.
func defineCascade(c define.Call, opts []window.Option, sections ...section) window.Func[float64, float64] {
	c, fromRest := c.Padded(opts)
	return define.Func(c, 0, nil, func() formula.Formula[float64, float64] {
		s := &cascade{sections: sections}
		if fromRest {
			s.pasts = make([]past, len(sections))
		}
		return s
	})
}

type cascade struct {
	sections []section `checkpoint:"-"`
	pasts    []past    `checkpoint:"pasts"` // one for each section, or none until the filter has started
}

func (s *cascade) Run(_ []event.Index, in, out []float64) {
	if len(s.pasts) == 0 {
		s.settle(in[0])
	}
	i := 0
	for ; i+1 < len(s.sections); i += 2 {
		s.sections[i].runTwo(&s.sections[i+1], &s.pasts[i], &s.pasts[i+1], in, out)
		in = out
	}
	if i < len(s.sections) {
		s.sections[i].run(&s.pasts[i], in, out)
	}
}

// settle gives the sections the past that they would have if x had always been the input.
func (s *cascade) settle(x float64) {
	s.pasts = make([]past, len(s.sections))
	for i, c := range s.sections {
		y := c.level * x
		s.pasts[i] = past{x, x, y, y}
		x = y
	}
}
