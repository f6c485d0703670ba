package graphs

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
)

func slidingOp(r *rand.Rand) op {
	b, origin := randomBarring(r, 1), event.Index(r.IntN(100)-50)
	b.sum = r.IntN(3) > 0
	step := event.Index(1 + r.IntN(20))
	width := event.Index(1 + r.IntN(5*int(step)))
	return op{
		name: b.name("Sliding"), inputs: 1,
		wire: func(in []stream) stream {
			return b.wire(in[0], operators.Sliding(width, step), operators.Origin(origin))
		},
		model: func(in []series) series {
			l, shift := b.ledger(in[0], true), event.Index(bit(in[0].bars))
			closeOf := func(at event.Index) event.Index {
				return origin + step*event.Index(math.Floor(float64(at-shift-origin)/float64(step))+1)
			}
			var stamp event.Index
			var seen []sample
			barOf := func(key int) (float64, bool) { return b.sum.of(seen, b.keys, key, stamp-width+shift, stamp-1+shift) }
			emitAll := func() {
				for _, key := range l.order {
					bar, _ := barOf(key)
					l.emit(stamp, key, bar, false)
				}
			}
			reach := func(at event.Index) {
				for len(l.order) > 0 && stamp < closeOf(at) {
					emitAll()
					stamp += step
					l.order = slices.DeleteFunc(l.order, func(key int) bool {
						_, found := barOf(key)
						return !found
					})
				}
				stamp = closeOf(at)
			}
			for _, e := range in[0].events {
				reach(e.Index)
				if e.Index < stamp-width+shift {
					continue
				}
				key := b.keys.of(e.Value)
				seen = append(seen, e)
				if !slices.Contains(l.order, key) {
					l.order = append(l.order, key)
				}
				if b.forming {
					bar, _ := barOf(key)
					l.emit(e.Index, key, bar, true)
				}
			}
			if in[0].mark == never {
				return l.out
			}
			reach(in[0].mark)
			if !b.forming || !b.dropPartial && len(l.order) > 0 {
				l.out.mark = stamp
			}
			if !b.dropPartial {
				emitAll()
			}
			return l.out
		},
	}
}

func sessionOp(r *rand.Rand) op {
	b, gap := randomBarring(r, 1), event.Index(1+r.IntN(1<<r.IntN(7)))
	return op{
		name: b.name("Sessions"), inputs: 1,
		wire: func(in []stream) stream { return b.wire(in[0], operators.Sessions(gap)) },
		model: func(in []series) series {
			l, ends := b.ledger(in[0], true), map[int]event.Index{}
			closeThrough := func(last event.Index) {
				for len(l.order) > 0 && ends[l.order[0]] <= last {
					end := ends[l.order[0]]
					l.close(end, l.order[0], false)
					l.out.mark = max(l.out.mark, end)
				}
			}
			for _, e := range in[0].events {
				closeThrough(e.Index)
				key := b.keys.of(e.Value)
				l.order, ends[key] = without(l.order, key), e.Index+gap
				l.add(e, true)
			}
			closeThrough(in[0].mark)
			if !b.dropPartial {
				closeThrough(math.MaxInt64)
			}
			return l.out
		},
	}
}
