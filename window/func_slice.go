package window

import (
	"fmt"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/refusal"
)

// Slice runs the function over values and returns one output for each. A
// function over a span needs indexes: use [Func.Into].
func (f Func[In, Out]) Slice(values []In) ([]Out, error) {
	out := make([]Out, len(values))
	if err := f.Into(out, nil, values); err != nil {
		return nil, err
	}
	return out, nil
}

// Into runs the function over values and writes the outputs to out, which must
// be as long and must not overlap it. index is nil for positional samples;
// otherwise it is as long too, and never decreases. For a function over a
// time.Duration it holds times.
func (f Func[In, Out]) Into(out []Out, index []event.Index, values []In) (err error) {
	kind := event.Unknown
	if index == nil && len(values) > 0 {
		kind = event.Positional
	}
	if err := f.Check(kind); err != nil {
		return err
	}
	if len(out) != len(values) {
		return fmt.Errorf("%s: %d values but room for %d outputs", f, len(values), len(out))
	}
	if index != nil && len(index) != len(values) {
		return fmt.Errorf("%s: %d values but %d indexes", f, len(values), len(index))
	}
	if sharesMemory(out, values) {
		return fmt.Errorf("%s: the output overlaps the input: give it a slice of its own", f)
	}
	for i := 1; i < len(index); i++ {
		if index[i] < index[i-1] {
			return fmt.Errorf("%s: row %d: index steps back from %d to %d", f, i, index[i-1], index[i])
		}
	}
	defer refusal.Catch(&err)
	f.state().Run(index, values, out)
	return nil
}

// sharesMemory reports whether two slices overlap.
func sharesMemory[A, B any](a []A, b []B) bool {
	aFrom, aTo := addressRange(a)
	bFrom, bTo := addressRange(b)
	return max(aFrom, bFrom) < min(aTo, bTo)
}

func addressRange[T any](s []T) (from, to uintptr) {
	from = uintptr(unsafe.Pointer(unsafe.SliceData(s)))
	return from, from + uintptr(len(s))*unsafe.Sizeof(s[0])
}
