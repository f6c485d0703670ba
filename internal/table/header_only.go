package table

import "slices"

// Names lists the header's columns, other than those that are named as the time
// is. It stands in for [Reader.Numeric] in a file that has no row yet.
func (r *Reader) Names() []string {
	l := r.layout()
	if l == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.names), func(name string) bool {
		if r.config.Index != nil {
			return name == "" || slices.ContainsFunc(r.config.Index, func(index string) bool { return fold(index) == fold(name) })
		}
		return name == "" || rankName(name) >= weakName
	})
}
