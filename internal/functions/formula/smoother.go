package formula

import "math"

// Smoother is an exponential average that starts from the plain mean of its
// first samples. It gives NaN until it has them and skips NaN, so one smoother
// can feed the next.
//
// It is a value of four fields, the most that the compiler keeps in registers.
type Smoother struct {
	alpha float64 `checkpoint:"-"`
	value float64 `checkpoint:"value"`
	seen  float64 `checkpoint:"seen"` // the samples in the starting mean
	wait  int     `checkpoint:"wait"` // the samples that it lacks; below 0 if α is 1
}

// NewSmoother returns the smoother with the factor alpha, which starts from the
// mean of seed samples.
func NewSmoother(alpha float64, seed int) Smoother {
	if alpha == 1 {
		seed = -1
	}
	return Smoother{alpha: alpha, wait: seed}
}

// Exponential is the smoother of an EMA, with α = 2/(n+1).
func Exponential(period int) Smoother { return NewSmoother(2/float64(period+1), period) }

// Wilder is Wilder's smoother, with α = 1/n.
func Wilder(period int) Smoother { return NewSmoother(1/float64(period), period) }

// Started reports whether the smoother has the samples that it starts from.
func (s Smoother) Started() bool { return s.wait <= 0 }

// Steady returns the factor and the place of the average, for a loop that does what
// Next would. It is false unless the smoother has started, with a factor below 1.
func (s *Smoother) Steady() (alpha float64, value *float64, ok bool) {
	return s.alpha, &s.value, s.wait == 0
}

// Next returns the smoother after the sample x, and its output. It is just
// short enough to be inlined, on which every caller's speed depends.
func (s Smoother) Next(x float64) (Smoother, float64) {
	if x == x { // not NaN
		if s.wait == 0 {
			s.value += float64(s.alpha * (x - s.value))
			x = s.value
		} else if s.wait > 0 {
			s.wait--
			s.seen++
			s.value += (x - s.value) / s.seen
			x = s.value
			if s.wait > 0 {
				x = notANumber
			}
		}
	}
	return s, x
}

// Run gives the output for each sample. out may be in.
func (s *Smoother) Run(in, out []float64) {
	out = out[:len(in)]
	for i := 0; i < len(in); i++ {
		if s.wait == 0 {
			alpha, value := s.alpha, s.value
			for ; i < len(in)-1 && !math.IsNaN(in[i]); i++ {
				value += float64(alpha * (in[i] - value))
				out[i] = value
			}
			s.value = value
		}
		*s, out[i] = s.Next(in[i])
	}
}

// Share is the ratio of two of Wilder's averages, in percent.
type Share struct {
	part    Smoother `checkpoint:"part"`
	whole   Smoother `checkpoint:"whole"`
	percent float64  `checkpoint:"percent"`
	bounded bool     `checkpoint:"-"`
}

// NewShare returns the share over a period. If no part is larger than its whole,
// bounded keeps rounding from taking the share beyond ±100.
func NewShare(period int, bounded bool) Share {
	return Share{Wilder(period), Wilder(period), notANumber, bounded}
}

// Run gives the share after each part and whole. out may be either of them.
func (s *Share) Run(parts, wholes, out []float64) {
	wholes, out = wholes[:len(parts)], out[:len(parts)]
	for i := 0; i < len(parts); i++ {
		if s.part.wait == 0 && s.whole.wait == 0 && len(parts)-i > 1 {
			i += s.steady(parts[i:len(parts)-1], wholes[i:], out[i:])
		}
		out[i] = s.next(parts[i], wholes[i])
	}
}

func (s *Share) next(part, whole float64) float64 {
	// Zeros shrink both averages alike. Not dividing again keeps the ratio exactly
	// still, even after both have underflowed.
	still := part == 0 && whole == 0 && s.whole.Started()
	s.part, part = s.part.Next(part)
	s.whole, whole = s.whole.Next(whole)
	if !still {
		s.percent = Percent(part, whole)
	}
	if s.bounded && math.Abs(s.percent) > 100 {
		s.percent = math.Copysign(100, s.percent)
	}
	return s.percent
}

// steady gives the bits of next while the share lies within ±100, and returns how
// many samples it took. It has no branch on whether a price moved.
func (s *Share) steady(parts, wholes, out []float64) (i int) {
	alpha, part, whole, kept := s.part.alpha, s.part.value, s.whole.value, math.Float64bits(s.percent)
	wholes, out = wholes[:len(parts)], out[:len(parts)]
	for ; i < len(parts); i++ {
		x, y := parts[i], wholes[i]
		p, w := part+float64(alpha*(x-part)), whole+float64(alpha*(y-whole))
		percent := math.Float64bits(100 * (p / w))
		if percent<<1 > math.Float64bits(100)<<1 { // NaN too
			break
		}
		if (math.Float64bits(x)|math.Float64bits(y))<<1 != 0 {
			kept = percent
		}
		part, whole, out[i] = p, w, math.Float64frombits(kept)
	}
	s.part.value, s.whole.value, s.percent = part, whole, math.Float64frombits(kept)
	return i
}
