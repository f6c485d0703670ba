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
	if err := f.Check(kindOf(index, len(values))); err != nil {
		return err
	}
	if err := checkSlices(f.def.Name, extentOf(out), index, extentOf(values)); err != nil {
		return err
	}
	defer refusal.Catch(&err)
	stateOf(&f.def).Run(index, values, out)
	return nil
}

// kindOf returns what is known of the index of that many samples.
func kindOf(index []event.Index, samples int) event.Kind {
	if index == nil && samples > 0 {
		return event.Positional
	}
	return event.Unknown
}

// extent is the length of a slice, and the addresses that it takes up.
type extent struct {
	length int
	first  unsafe.Pointer
	bytes  uintptr
}

func extentOf[T any](s []T) extent {
	return extent{len(s), unsafe.Pointer(unsafe.SliceData(s)), uintptr(len(s)) * unsafe.Sizeof(s[0])}
}

func (a extent) overlaps(b extent) bool {
	aFrom, bFrom := uintptr(a.first), uintptr(b.first)
	return max(aFrom, bFrom) < min(aFrom+a.bytes, bFrom+b.bytes)
}

// checkSlices reports why the function of that name cannot take the arguments of Into.
func checkSlices(name string, out extent, index []event.Index, values extent) error {
	switch {
	case out.length != values.length:
		return fmt.Errorf("%s: %d values but room for %d outputs", name, values.length, out.length)
	case index != nil && len(index) != values.length:
		return fmt.Errorf("%s: %d values but %d indexes", name, values.length, len(index))
	case out.overlaps(values):
		return fmt.Errorf("%s: the output overlaps the input: give it a slice of its own", name)
	}
	for i := 1; i < len(index); i++ {
		if index[i] < index[i-1] {
			return fmt.Errorf("%s: row %d: index steps back from %d to %d", name, i, index[i-1], index[i])
		}
	}
	return nil
}
