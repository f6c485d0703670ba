package catalogue

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// player is a tape with every way to run its function. A state or a reducer passes
// as any. from and to are positions on the tape, and at holds the indexes between them.
type player interface {
	tape
	slice() error
	newState() (any, error)
	save(state any) ([]byte, error)
	load(data []byte) (any, error)
	step(state any, at []event.Index, from, to int)
	run(state any, at []event.Index, from, to int)
	newReducer() (reducer, error)
	add(r reducer, at []event.Index, from, to int)
	// result returns a pointer to the result of r.
	result(r reducer) any
	// reduceBars reduces the whole tape, n samples to a bar.
	reduceBars(r reducer, at []event.Index, n int)
}

// reducer is what every window.Reducer has, whatever its types.
type reducer interface{ Reset() }

func (t *typedTape[In, Out]) slice() (err error) {
	t.out, err = t.f.Slice(t.in)
	return err
}

func (t *typedTape[In, Out]) newState() (any, error)        { return t.f.New() }
func (t *typedTape[In, Out]) load(data []byte) (any, error) { return t.f.Load(data) }
func (t *typedTape[In, Out]) newReducer() (reducer, error)  { return t.f.NewReducer() }

func (t *typedTape[In, Out]) save(state any) ([]byte, error) {
	return t.f.Save(state.(window.State[In, Out]))
}

func (t *typedTape[In, Out]) step(state any, at []event.Index, from, to int) {
	s, in, out := state.(window.State[In, Out]), t.in, t.out
	for i := from; i < to; i++ {
		out[i] = s.Step(at[i-from], in[i])
	}
}

func (t *typedTape[In, Out]) run(state any, at []event.Index, from, to int) {
	state.(window.State[In, Out]).Run(at, t.in[from:to], t.out[from:to])
}

func (t *typedTape[In, Out]) add(r reducer, at []event.Index, from, to int) {
	r.(window.Reducer[In, Out]).Add(at, t.in[from:to])
}

func (t *typedTape[In, Out]) result(r reducer) any {
	out := r.(window.Reducer[In, Out]).Result()
	return &out
}

func (t *typedTape[In, Out]) reduceBars(r reducer, at []event.Index, n int) {
	typed := r.(window.Reducer[In, Out])
	for i := 0; i < len(t.in); i += n {
		typed.Add(at[i:i+n], t.in[i:i+n])
		t.out[i/n] = typed.Result()
		typed.Reset()
	}
}
