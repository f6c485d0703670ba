package operators

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/opaque"
	"github.com/braid/braid/window"
)

// ResetAtOpen is f with fresh state from each opening on, as for the day's VWAP.
// It needs times. Samples after a close go on with the state of the hours before;
// drop them with [During] if they should not count.
//
// A bar that is stamped at the very opening counts as the first of the new day.
// Hours that are open all day have such a bar, so reset before resampling there.
func ResetAtOpen[In, Out any](f window.Func[In, Out], hours Schedule) window.Func[In, Out] {
	t, err := newTimetable(hours)
	rule := &resetRule[In, Out]{f, t}
	// Saved states are matched by the name, which has no room for a list of holidays.
	calendar := fmt.Sprintf("calendar %08x", crc32.ChecksumIEEE([]byte(t.params)))
	return window.Define(window.Definition[In, Out]{
		Name:    call("ResetAtOpen", f.Signature(), t.name, calendar),
		Err:     errors.Join(f.Check(event.Unknown), err),
		Warmup:  f.Warmup(),
		Index:   event.Times,
		Columns: f.Columns(),
		New: func() window.Stepper[In, Out] {
			state, _ := f.New() // Err has reported the error
			return &resetState[In, Out]{rule: rule, state: state}
		},
		Reducer: func() window.Reducer[In, Out] {
			reducer, _ := f.NewReducer()
			return &resetReducer[In, Out]{hours: t, reducer: reducer}
		},
	})
}

// tenure is the time from one opening to the next.
type tenure struct {
	last  event.Index `checkpoint:"last"` // the highest index in it
	begun bool        `checkpoint:"begun"`
}

// cover moves on to the tenure that holds an index, and reports whether that ends
// an earlier one.
func (u *tenure) cover(t *timetable, at event.Index) (ended bool) {
	if u.begun && at <= u.last {
		return false
	}
	p := t.periodOf(at)
	if p.Open && p.last < math.MaxInt64 {
		if night := t.periodOf(p.last + 1); !night.Open {
			p = night
		}
	}
	ended = u.begun
	*u = tenure{p.last, true}
	return ended
}

// resetRule is what all the states of one ResetAtOpen share.
type resetRule[In, Out any] struct {
	f     window.Func[In, Out]
	hours *timetable
}

type resetState[In, Out any] struct {
	opaque.State `checkpoint:"-"`
	rule         *resetRule[In, Out]   `checkpoint:"-"`
	tenure       tenure                `checkpoint:"tenure"`
	state        window.State[In, Out] `checkpoint:"state"`
}

func (s *resetState[In, Out]) reach(at event.Index) {
	if s.tenure.cover(s.rule.hours, at) {
		s.state, _ = s.rule.f.New()
	}
}

func (s *resetState[In, Out]) Step(at event.Index, v In) Out {
	s.reach(at)
	return s.state.Step(at, v)
}

func (s *resetState[In, Out]) Run(at []event.Index, in []In, out []Out) {
	for len(in) > 0 {
		s.reach(at[0])
		n := offset.Through(at, s.tenure.last)
		s.state.Run(at[:n], in[:n], out[:n])
		at, in, out = at[n:], in[n:], out[n:]
	}
}

// resetReducer reduces the samples since the last opening.
type resetReducer[In, Out any] struct {
	opaque.State `checkpoint:"-"`
	hours        *timetable `checkpoint:"-"`
	tenure       tenure
	reducer      window.Reducer[In, Out]
}

func (r *resetReducer[In, Out]) Add(at []event.Index, in []In) {
	for len(in) > 0 {
		if r.tenure.cover(r.hours, at[0]) {
			r.reducer.Reset()
		}
		n := offset.Through(at, r.tenure.last)
		r.reducer.Add(at[:n], in[:n])
		at, in = at[n:], in[n:]
	}
}

func (r *resetReducer[In, Out]) Result() Out { return r.reducer.Result() }

func (r *resetReducer[In, Out]) Reset() {
	r.reducer.Reset()
	r.tenure = tenure{}
}
