package stage

import (
	"fmt"
	"slices"

	"github.com/braid/braid/event"
)

// describe works out the Info of the stage's outputs from that of its inputs.
func (n *node) describe() error {
	if len(n.inputs) == 0 {
		return nil
	}
	in, settled := make([]Info, len(n.inputs)), true
	for i, e := range n.inputs {
		known := e.from.known.Load()
		in[i], settled = known.Info, settled && known.settled
	}
	if n.spec.Order.takesTurns() {
		assumeAlike(n.inputs, in)
	}
	out, err := joint(in, n.spec.Order)
	if err == nil && n.spec.Describe != nil {
		err = n.spec.Describe(&out, in)
	}
	if err != nil {
		return err
	}
	n.provisional = !settled
	for _, o := range n.outputs {
		o.known.Store(&knowledge{out, settled})
	}
	return nil
}

// joint checks that the streams may be joined, and returns what they share.
func joint(in []Info, order Order) (Info, error) {
	out := Info{Bars: in[0].Bars, StartStamped: in[0].StartStamped}
	witness := 0
	for i, info := range in {
		if out.Kind == event.Unknown {
			out.Kind, witness = info.Kind, i
		}
		if info.Kind != event.Unknown && info.Kind != out.Kind {
			return out, kindError(witness, out.Kind, i, info.Kind)
		}
		if info.Bars == in[0].Bars && info.StartStamped == in[0].StartStamped {
			continue
		}
		if at := slices.IndexFunc(in, func(i Info) bool { return i.StartStamped }); at >= 0 {
			return out, fmt.Errorf("input %d is bars stamped at their start, and such a bar holds the future: "+
				"it can be joined only with bars of the same buckets and stamps, so stamp it at its close", at)
		}
		if order != WithFirst && info.Bars == "" {
			out.Bars = ""
		}
	}
	return out, nil
}

func kindError(i int, a event.Kind, j int, b event.Kind) error {
	hint := "if the ticks are nanoseconds since 1970, give their source the option source.Times"
	if a == event.Positional || b == event.Positional {
		hint = "give both an index, or neither"
	}
	return fmt.Errorf("the index of input %d is %v but that of input %d is %v: %s", i, a, j, b, hint)
}

// settle waits for the inputs that have yet to learn their kind or columns, and
// then describes the outputs for good.
func (s *Stage) settle() error {
	kindKnown := false
	for _, c := range s.ins {
		c.unchecked = kindKnown && c.mayComeLate()
		for !c.unchecked && !c.from.known.Load().settled && c.ending == flowing && len(c.index) == 0 {
			if err := c.read(); err != nil {
				return err
			}
		}
		kindKnown = kindKnown || c.from.info().Kind != event.Unknown || c.ending == cutShort
	}
	if err := s.describe(); err != nil {
		return err
	}
	for _, o := range s.outputs {
		o.announce(o.info())
	}
	return nil
}
