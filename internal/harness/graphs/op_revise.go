package graphs

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
)

// revising is the parameters of a ReviseByKey that sums. With no step, its bars are sessions with the width as their gap.
type revising struct {
	width, step, keep event.Index
	idle              event.Index // or -1
	expires           bool
	sum               summing
}

// ownTime makes some events late, and a few wild.
func ownTime(e sample) event.Index {
	switch n := int(mix(e.Value, float64(e.Index&31))); {
	case n == 7:
		return e.Index + 5000
	case n%4 == 0:
		return e.Index - event.Index(n/2)
	}
	return e.Index
}

func mixRevision(r operators.Revision[float64]) float64 {
	return mix(float64(r.Start&15), float64(r.End&15), float64(r.N+1), r.Value)
}

func reviseOp(r *rand.Rand) op {
	workers := randomWorkers(r)
	v := revising{width: event.Index(1 + r.IntN(30)), keep: event.Index(r.IntN(60)), idle: -1, expires: r.IntN(2) == 0, sum: r.IntN(3) > 0}
	name, buckets, option := "Sessions", operators.Sessions(v.width), operators.Option{}
	switch r.IntN(3) {
	case 0:
		name, v.step, buckets = "Every", v.width, operators.Every(v.width)
	case 1:
		v.step = v.width/4 + event.Index(1+r.IntN(20))
		name, buckets = "Sliding", operators.Sliding(v.width, v.step)
	}
	if r.IntN(2) == 0 {
		v.idle = event.Index(r.IntN(60))
		if option = operators.CloseAfter(v.idle); v.expires {
			option = operators.ExpireAfter(v.idle)
		}
	}
	return op{
		name: "ReviseByKey" + name, inputs: 1, model: v.model,
		wire: func(in []stream) stream {
			own := operators.KeyBy(operators.WithIndex(in[0]), func(e sample) (int, sample) {
				return timerKeys.of(e.Value), sample{Index: ownTime(e), Value: e.Value}
			})
			bars, tooLate := operators.ReviseByKey(own, buckets, v.sum.function(), v.keep, option, workers())
			sink.Discard(tooLate) // the graph may have no reader for the merge
			return wireMerge([]stream{unkeyed(bars, mixRevision), unkeyed(tooLate, func(e sample) float64 { return mix(e.Value, float64(e.Index&15)) })})
		},
	}
}

// device is the model of a key, which finds all its bars anew at each event.
type device struct {
	events       []sample
	clock, leap  event.Index // never, if there is none
	highest      event.Index
	heard        event.Index
	quiet        bool
	emitted, had map[[2]event.Index]int // of each bar: how often, and with how many events
}

// bounds returns the bars of some events, in order.
func (v revising) bounds(events []sample) (all [][2]event.Index) {
	for _, e := range events {
		last := len(all) - 1
		switch {
		case v.step == 0 && last >= 0 && e.Index < all[last][1]:
			all[last][1] = e.Index + v.width
		case v.step == 0:
			all = append(all, [2]event.Index{e.Index, e.Index + v.width})
		default:
			for end := v.nextEnd(e.Index); end-v.width <= e.Index; end += v.step {
				if len(all) == 0 || end > all[len(all)-1][1] {
					all = append(all, [2]event.Index{end - v.width, end})
				}
			}
		}
	}
	return all
}

func (v revising) nextEnd(at event.Index) event.Index {
	return v.step * event.Index(math.Floor(float64(at)/float64(v.step))+1)
}

func (d *device) show(at, keep event.Index) (horizon event.Index) {
	d.highest = max(d.highest, at)
	near := func(t event.Index) bool { return d.clock != never && t-d.clock <= keep }
	if !near(at) && d.leap != never {
		if d.clock = min(at, d.leap); near(d.leap) {
			d.clock = d.leap
		}
	}
	if d.leap = never; !near(at) {
		d.leap = at
		return at
	}
	d.clock = max(d.clock, at)
	return d.clock
}

func (v revising) model(in []series) series {
	bars, late := series{mark: in[0].mark}, series{mark: in[0].mark}
	devices, order := map[int]*device{}, []int(nil)
	emit := func(now event.Index, key int, due func(end event.Index, emitted int) bool) {
		d := devices[key]
		for _, b := range v.bounds(d.events) {
			if n := upTo(d.events, b[1]-1) - upTo(d.events, b[0]-1); n != d.had[b] && due(b[1], d.emitted[b]) {
				sum, _ := v.sum.of(d.events, 1, 0, b[0], b[1]-1)
				bars.add(now, timerKeys.mix(key, mixRevision(operators.Revision[float64]{Start: b[0], End: b[1], N: d.emitted[b], Value: sum})))
				d.emitted[b], d.had[b] = d.emitted[b]+1, n
			}
		}
	}
	flush := func(now event.Index, key int) {
		emit(now, key, func(end event.Index, emitted int) bool {
			return v.step == 0 || end <= v.nextEnd(devices[key].highest) || emitted > 0
		})
	}
	reach := func(now event.Index) {
		for _, key := range slices.Clone(order) {
			if d := devices[key]; v.idle >= 0 && !d.quiet && d.heard+v.idle < now {
				flush(d.heard+v.idle, key)
				if d.quiet = true; v.expires {
					order, devices[key] = without(order, key), nil
				}
			}
		}
	}
	for _, e := range in[0].events {
		reach(e.Index)
		key, at := timerKeys.of(e.Value), ownTime(e)
		if devices[key] == nil || v.idle >= 0 {
			order = append(without(order, key), key)
		}
		if devices[key] == nil {
			devices[key] = &device{clock: never, leap: never, highest: never, emitted: map[[2]event.Index]int{}, had: map[[2]event.Index]int{}}
		}
		d := devices[key]
		if d.heard, d.quiet = e.Index, false; d.clock != never && d.clock-at > v.keep {
			late.add(e.Index, timerKeys.mix(key, mix(e.Value, float64(at&15))))
			continue
		}
		before := v.bounds(d.events)
		d.events = slices.Insert(d.events, upTo(d.events, at), sample{Index: at, Value: e.Value})
		after := v.bounds(d.events)
		for _, b := range before {
			if v.step == 0 && d.emitted[b] > 0 && !slices.Contains(after, b) {
				bars.add(e.Index, timerKeys.mix(key, mixRevision(operators.Revision[float64]{Start: b[0], End: b[1], N: -1, Value: math.NaN()})))
			}
		}
		horizon := d.show(at, v.keep)
		emit(e.Index, key, func(end event.Index, _ int) bool { return end <= horizon })
	}
	reach(in[0].mark)
	for _, key := range order {
		flush(in[0].mark, key)
	}
	return modelMerge([]series{bars, late})
}
