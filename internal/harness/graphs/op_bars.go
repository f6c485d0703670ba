package graphs

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
)

// barring is the parameters of a Resample that sums.
type barring struct {
	keys                 keying
	fill                 int // skip, NaN or carry
	forming, dropPartial bool
	workers              int
	sum                  summing
}

func randomBarring(r *rand.Rand, fills int) barring {
	return barring{randomKeys(r), r.IntN(fills), r.IntN(4) == 0, r.IntN(3) == 0, 1 + r.IntN(2), true}
}

func (b barring) name(buckets string) string {
	if b.forming {
		return b.keys.name("ResampleForming") + buckets
	}
	return b.keys.name("Resample") + buckets
}

func mixUpdate(u operators.Update[float64]) float64 { return mix(bit(u.Forming), u.Value) }

func (b barring) wire(s stream, buckets operators.Buckets, opts ...operators.Option) stream {
	opts = append(opts, []operators.Option{{}, operators.FillNaN(), operators.FillCarry()}[b.fill])
	if b.dropPartial {
		opts = append(opts, operators.DropPartial())
	}
	if b.keys > 1 {
		opts = append(opts, operators.Workers(b.workers))
	}
	switch sum := b.sum.function(); {
	case b.keys == 1 && b.forming:
		return operators.Map(operators.ResampleForming(s, buckets, sum, opts...), mixUpdate)
	case b.keys == 1:
		return operators.Resample(s, buckets, sum, opts...)
	case b.forming:
		return unkeyed(operators.ResampleFormingByKey(b.keys.stream(s), buckets, sum, opts...), mixUpdate)
	default:
		return unkeyed(operators.ResampleByKey(b.keys.stream(s), buckets, sum, opts...), itself)
	}
}

// ledger is the model of the open bars.
type ledger struct {
	barring
	out        series
	order      []int // of the keys that have a bar to give
	sums, last map[int]float64
}

func (b barring) ledger(in series, bars bool) *ledger {
	if b.forming {
		bars = in.bars
	}
	return &ledger{b, series{mark: in.mark, bars: bars}, nil, map[int]float64{}, map[int]float64{}}
}

func (l *ledger) emit(at event.Index, key int, v float64, forming bool) {
	if l.forming {
		v = mixUpdate(operators.Update[float64]{Value: v, Forming: forming})
	}
	l.out.add(at, l.keys.mix(key, v))
}

// add sums an event, and shows its bar if that stays open.
func (l *ledger) add(e sample, staysOpen bool) {
	key := l.keys.of(e.Value)
	if !slices.Contains(l.order, key) {
		l.order = append(l.order, key)
	}
	if l.sums[key] += 0; !math.IsNaN(e.Value) {
		l.sums[key] += e.Value
	}
	if l.forming && staysOpen {
		l.emit(e.Index, key, l.sums[key], true)
	}
}

func (l *ledger) close(at event.Index, key int, fill bool) {
	sum, open := l.sums[key]
	switch delete(l.sums, key); {
	case open:
		l.emit(at, key, sum, false)
		l.last[key] = sum
	case fill:
		l.emit(at, key, []float64{1: math.NaN(), 2: l.last[key]}[l.fill], false)
	}
	if l.fill == 0 {
		l.order = slices.DeleteFunc(l.order, func(k int) bool { return k == key })
	}
}

func (l *ledger) closeAll(at event.Index, fill bool) {
	for _, key := range slices.Clone(l.order) {
		l.close(at, key, fill)
	}
}

func gridOp(r *rand.Rand) op {
	b, width, origin := randomBarring(r, 3), event.Index(1+r.IntN(30)), event.Index(r.IntN(100)-50)
	return op{
		name: b.name("Every"), inputs: 1,
		wire: func(in []stream) stream { return b.wire(in[0], operators.Every(width), operators.Origin(origin)) },
		model: func(in []series) series {
			return b.gridModel(in[0], func(event.Index) bool { return true }, func(at event.Index) event.Index {
				return origin + width*event.Index(math.Floor(float64(at-origin)/float64(width))+1)
			})
		},
	}
}

// gridModel is the model of bars on a grid, given whether an index lies in a bar,
// and the first bound after it.
func (b barring) gridModel(in series, open func(event.Index) bool, boundAfter func(event.Index) event.Index) series {
	l, shift := b.ledger(in, true), event.Index(bit(in.bars))
	var stamp event.Index
	reach := func(at event.Index) {
		next := boundAfter(at - shift)
		for ; len(l.order) > 0 && stamp < next; stamp = boundAfter(stamp) {
			if open(stamp - 1) {
				l.closeAll(stamp, true)
			}
		}
		stamp = next
	}
	for _, e := range in.events {
		reach(e.Index)
		if open(e.Index - shift) {
			l.add(e, true)
		}
	}
	if in.mark == never {
		return l.out
	}
	reach(in.mark)
	flushes := !b.dropPartial && len(l.sums) > 0
	if flushes || !b.forming {
		l.out.mark = stamp
	}
	if flushes {
		l.closeAll(stamp, true)
	}
	return l.out
}

func totalOp(r *rand.Rand) op {
	b, threshold, counts := randomBarring(r, 1), 1+r.IntN(1<<r.IntN(10)), r.IntN(2) == 0
	return op{
		name: b.name(map[bool]string{true: "ByCount", false: "ByThreshold"}[counts]), inputs: 2,
		wire: func(in []stream) stream {
			if counts {
				return b.wire(in[0], operators.ByCount(threshold))
			}
			return b.wire(detour(in), operators.ByThreshold(in[0], float64(threshold)))
		},
		model: func(in []series) series {
			data := in[0].emptied()
			if !counts && !data.positional {
				data = joined(in)
			}
			l, totals := b.ledger(data, data.bars), map[int]float64{}
			for i, e := range in[0].events {
				key := b.keys.of(e.Value)
				if counts {
					totals[key]++
				} else if !math.IsNaN(e.Value) {
					totals[key] += e.Value
				}
				if l.add(e, totals[key] < float64(threshold)); totals[key] >= float64(threshold) {
					l.close(e.Index, key, false)
					totals[key] = 0
				}
				if i == len(in[0].events)-1 && !b.dropPartial {
					l.closeAll(e.Index, false)
				}
			}
			return l.out
		},
	}
}

func clockOp(r *rand.Rand) op {
	b := randomBarring(r, 3)
	return op{
		name: b.name("ByClock"), inputs: 2,
		wire: func(in []stream) stream { return b.wire(in[0], operators.ByClock(in[1])) },
		model: func(in []series) series {
			l, data := b.ledger(in[0], true), in[0].events
			addThrough := func(at event.Index) {
				for ; len(data) > 0 && data[0].Index <= at; data = data[1:] {
					l.add(data[0], true)
				}
			}
			for _, tick := range in[1].events {
				addThrough(tick.Index)
				if l.closeAll(tick.Index, true); len(l.order) == 0 && in[0].mark <= tick.Index {
					l.out.mark = tick.Index
					return l.out
				}
			}
			addThrough(in[1].mark)
			l.out.mark = in[1].mark
			return l.out
		},
	}
}
