package formula

// Lag remembers the last n values, NaN or not.
type Lag struct {
	n      int       `checkpoint:"-"`
	values []float64 `checkpoint:"values"`
	oldest int       `checkpoint:"oldest"` // where the ring of values begins
}

// NewLag returns the lag of n places, at least 1.
func NewLag(n int) Lag { return Lag{n: n} }

// Next returns the value n places before x, and NaN for the first n.
func (l *Lag) Next(x float64) float64 {
	if len(l.values) < l.n {
		l.values = append(l.values, x)
		return notANumber
	}
	then := l.values[l.oldest]
	l.values[l.oldest] = x
	l.oldest++
	if l.oldest == l.n {
		l.oldest = 0
	}
	return then
}

// Run gives Next of each value. out must not be in.
func (l *Lag) Run(in, out []float64) {
	copy(out[l.Recall(in, out):], in)
}

// Recall is Run for a caller who reads the later values from in itself. It sets
// only out[:k], for the k values whose partners came before in. The partner of
// a later in[i] is in[i-k].
func (l *Lag) Recall(in, out []float64) (k int) {
	if len(in) <= shortRun || len(l.values) < l.n {
		k = min(len(in), l.n)
		for i, x := range in[:k] {
			out[i] = l.Next(x)
		}
		if len(in) > k {
			l.keep(in[k:])
		}
		return k
	}
	k = min(len(in), l.n)
	first := copy(out[:k], l.values[l.oldest:])
	copy(out[first:k], l.values)
	l.keep(in)
	return k
}

// shortRun is the most values for which a loop is faster than copying.
const shortRun = 4

// keep puts values in the ring, which is full. Each goes where Next would put it.
func (l *Lag) keep(values []float64) {
	if extra := len(values) - l.n; extra > 0 {
		l.oldest, values = (l.oldest+extra%l.n)%l.n, values[extra:]
	}
	first := copy(l.values[l.oldest:], values)
	copy(l.values, values[first:])
	l.oldest += len(values)
	if l.oldest >= l.n {
		l.oldest -= l.n
	}
}
