package window

import "github.com/braid/braid/event"

// merge merges two reducers of one function, if they can be merged.
func merge[In, Out any](r, later Reducer[In, Out]) bool {
	merger, ok := r.(Merger[In, Out])
	return ok && merger.Merge(later.(Merger[In, Out]))
}

func (r *partReducer[In, Part, Out]) Merge(later Merger[In, Out]) bool {
	other, ok := later.(*partReducer[In, Part, Out])
	return ok && merge(r.Reducer, other.Reducer)
}

func (r *flatReducer[In, Out]) merge(later featureReducer[In]) bool {
	return merge(r.Reducer, later.(*flatReducer[In, Out]).Reducer)
}

func (t *tableReducer[In]) Merge(later Merger[In, event.Row]) bool {
	other, ok := later.(*tableReducer[In])
	for i := 0; ok && i < len(t.features); i++ {
		ok = t.features[i].merge(other.features[i])
	}
	return ok
}
