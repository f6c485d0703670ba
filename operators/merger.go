package operators

import (
	"math"
	"math/bits"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/stage"
)

// merger puts the events of many inputs in merged order. A heap would mispredict
// a branch at every level for every event. So it lays the inputs' runs end to
// end, and sorts their positions with a stable radix sort.
type merger[T any] struct {
	stage *stage.Stage
	ins   []*stage.Input[T]
	runs  []run[T] // in input order, none empty

	index        []event.Index
	values       []event.Tagged[T]
	order, spare []int32
	counts       []int32
}

// run is what one input has ready.
type run[T any] struct {
	event.Batch[T]
	input int
}

func newMerger[T any](s *stage.Stage, streams []stage.Stream[T]) *merger[T] {
	m := &merger[T]{stage: s}
	for _, from := range streams {
		m.ins = append(m.ins, stage.In(s, from))
	}
	return m
}

// take sets m.runs to the events that are ready.
func (m *merger[T]) take() {
	m.runs = m.runs[:0]
	for i := range m.stage.Ready() {
		m.runs = append(m.runs, run[T]{m.ins[i].Take(), i})
	}
}

// sortSome moves the earliest events from m.runs to m.index and m.values, and
// returns their positions there in merged order.
func (m *merger[T]) sortSome() []int32 {
	// No run gives more than its share. That is small enough to keep the sort in
	// cache, and large enough to be worth a pass over all runs. The earliest event
	// that a share leaves behind is the limit for every run.
	const cached = 1 << 14
	share := max(cached/len(m.runs), len(m.runs))
	limit, limitInput := event.Index(math.MaxInt64), math.MaxInt
	for _, r := range m.runs {
		if r.Len() > share && r.Index[share] < limit {
			limit, limitInput = r.Index[share], r.input
		}
	}

	m.index, m.values = m.index[:0], m.values[:0]
	low, high := event.Index(math.MaxInt64), event.Index(math.MinInt64)
	left := m.runs[:0]
	for _, r := range m.runs {
		n := share
		if r.input < limitInput {
			n = offset.Through(r.Index, limit)
		} else if r.input > limitInput {
			n = offset.Below(r.Index, limit)
		}
		if n > 0 {
			low, high = min(low, r.Index[0]), max(high, r.Index[n-1])
			m.index = append(m.index, r.Index[:n]...)
			m.values = slices.Grow(m.values, n)[:len(m.values)+n]
			tagged := m.values[len(m.values)-n:]
			for i, v := range r.Values[:len(tagged)] {
				tagged[i] = event.Tagged[T]{Source: r.input, Value: v}
			}
		}
		if n < r.Len() {
			r.Index, r.Values = r.Index[n:], r.Values[n:]
			left = append(left, r)
		}
	}
	m.runs = left
	return m.sort(low, offset.Between(low, high))
}

// sort returns the positions in m.index by index, which lies in [low, low+span].
func (m *merger[T]) sort(low event.Index, span uint64) []int32 {
	index := m.index
	m.order, m.spare = resized(m.order, len(index)), resized(m.spare, len(index))
	for i := range m.order {
		m.order[i] = int32(i)
	}
	// A digit has about as many values as there are events, and its counts fit in cache.
	widest := min(max(bits.Len(uint(len(index))), 4), 11)
	for shift, total := 0, bits.Len64(span); shift < total; {
		passes := (total - shift + widest - 1) / widest
		width := (total - shift + passes - 1) / passes
		m.counts = resized(m.counts, 1<<width)
		sortByDigit(m.spare, m.order, index, m.counts, low, uint(shift))
		m.order, m.spare = m.spare, m.order
		shift += width
	}
	return m.order
}

// sortByDigit is one pass of the sort. The digit has len(counts) values.
func sortByDigit(to, from []int32, index []event.Index, counts []int32, low event.Index, shift uint) {
	clear(counts)
	mask := uint64(len(counts) - 1)
	for _, at := range index {
		counts[uint64(at-low)>>(shift&63)&mask]++
	}
	var start int32
	for digit, n := range counts {
		counts[digit], start = start, start+n
	}
	for _, position := range from {
		next := &counts[uint64(index[position]-low)>>(shift&63)&mask]
		to[*next] = position
		*next++
	}
}
