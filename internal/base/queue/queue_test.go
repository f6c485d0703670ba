package queue

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// tide calls push and pop at random, so that a queue twice grows deep and runs dry.
func tide(push func(r *rand.Rand), pop func(), size func() int) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2 {
		for rising := true; rising || size() > 0; rising = rising && size() < 8*keep {
			if size() == 0 || r.IntN(4) > 0 == rising {
				push(r)
			} else {
				pop()
			}
		}
	}
}

func TestFIFO(t *testing.T) {
	var q FIFO[int]
	pushed, popped := 0, 0
	tide(func(*rand.Rand) {
		pushed++
		q.Push(pushed)
		require.Equal(t, pushed, *q.At(q.Len() - 1))
	}, func() {
		popped++
		require.Equal(t, popped, q.Pop())
	}, q.Len)
	assert.Equal(t, pushed, popped)
	assert.Equal(t, make([]int, keep), q.ring, "it shrinks, and keeps no value alive")
}

func TestEvents(t *testing.T) {
	q := NewEvents(untyped.TypeOf[*int]())
	pushed, popped := 0, 0
	tide(func(*rand.Rand) {
		pushed++
		q.Push(event.Index(-pushed), unsafe.Pointer(new(new(pushed))))
	}, func() {
		popped++
		require.Equal(t, event.Index(-popped), q.Index(0))
		require.Equal(t, popped, **(**int)(q.Value(0)))
		q.Drop()
	}, q.Len)
	assert.Equal(t, pushed, popped)
	assert.Equal(t, make([]*int, keep), untyped.Values[*int](q.values), "it shrinks, and keeps no value alive")
}

func TestTimeline(t *testing.T) {
	q := NewTimeline(untyped.TypeOf[int]())
	var model [50][]int // the values at each index
	pushed := 0
	tide(func(r *rand.Rand) {
		at := r.IntN(len(model))
		pushed++
		q.Push(event.Index(at), unsafe.Pointer(&pushed))
		model[at] = append(model[at], pushed)
	}, func() {
		first := event.Index(slices.IndexFunc(model[:], func(values []int) bool { return len(values) > 0 }))
		require.True(t, q.Due(first) && !q.Due(first-1))
		at, v := q.First()
		require.Equal(t, first, at)
		require.Equal(t, model[at][0], *(*int)(v))
		q.Drop()
		model[at] = model[at][1:]
	}, q.Len)
	assert.False(t, q.Due(math.MaxInt64))
	assert.LessOrEqual(t, cap(q.heap), keep)
}
