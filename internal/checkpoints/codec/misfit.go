package codec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Misfit says that saved values cannot be loaded into their type as it is now.
type Misfit struct {
	Type    reflect.Type
	Reasons []string // each with its place
}

func (m *Misfit) Error() string {
	return fmt.Sprintf("the type %v has changed: %s", m.Type, strings.Join(m.Reasons, "; "))
}

// reason is one difference between what was saved and a type.
type reason struct {
	text string
	// nearest is the innermost struct with a name that it lies in, and local is the text as seen from that.
	nearest reflect.Type
	local   string
}

// behind returns the reason as seen from a struct that leads to it.
func (r reason) behind(t reflect.Type, place string) reason {
	r.text = place + r.text
	if r.nearest == nil && t.Name() != "" {
		r.nearest, r.local = t, r.text
	}
	return r
}

// misfitOf blames the one struct that has changed, if there is only one. That is what a
// user has edited, while the whole is often a state of braid's that holds it.
func misfitOf(whole reflect.Type, reasons []reason) *Misfit {
	all, one := &Misfit{Type: whole}, &Misfit{Type: reasons[0].nearest}
	for _, r := range reasons {
		all.Reasons = append(all.Reasons, r.text)
		if r.nearest != one.Type {
			one.Type = nil
		}
		if !slices.Contains(one.Reasons, r.local) {
			one.Reasons = append(one.Reasons, r.local)
		}
	}
	if one.Type == nil {
		return all
	}
	return one
}
