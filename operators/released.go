package operators

import (
	"math"
	"reflect"
	"regexp"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/keyed"
)

// This file loads the keyed operators from checkpoints of format 1, where each had a form
// of its own. The names of the fields here are that format's, and must not change.

// tableOf is a saved table; see [keyed.Released.Keys].
func tableOf(r *keyed.Released, load func(*keyed.Cursor, unsafe.Pointer)) *keyed.Part {
	return &keyed.Part{Load: func() { r.Keys(load) }}
}

func releasedTable(r *keyed.Released) { codec.Get(r.Decoder, tableOf(r, nil)) }

// releasedProcess is for the operators that had timers. Load, if it is not nil, loads a state.
func releasedProcess(load func(d *codec.Decoder, state unsafe.Pointer)) func(*keyed.Released) {
	return func(r *keyed.Released) {
		codec.Get(r.Decoder, &keyed.Part{Load: func() {
			var now event.Index
			codec.Get(r.Decoder, &now)
			r.SetNow(now)
			r.Keys(func(k *keyed.Cursor, state unsafe.Pointer) {
				if load == nil {
					r.State(k)
				} else {
					load(r.Decoder, state)
				}
			})
			r.Timers()
		}})
	}
}

var releasedThrottle = releasedProcess(func(d *codec.Decoder, _ unsafe.Pointer) { codec.Get(d, new(struct{ State bool })) })

var releasedSustained = releasedProcess(func(d *codec.Decoder, state unsafe.Pointer) {
	var saved struct {
		State struct{ begun, reported bool }
	}
	codec.Get(d, &saved)
	(*streak)(state).reported = saved.State.reported
})

// releasedExpect matches the expected keys, which were the parameters of Silence.
var releasedExpect = regexp.MustCompile(`(?s)^\[\].*`)

// released loads two tables: of the keys that were heard, and of those that were silent.
func (w *watch) released(span int64) func(*keyed.Released) {
	return func(r *keyed.Released) {
		type releasedWatch struct {
			heard   *keyed.Part `checkpoint:"heard"`
			silent  *keyed.Part `checkpoint:"silent"`
			started bool        `checkpoint:"started"`
			From    event.Index `checkpoint:"from"` // read past: it is the Origin, or in the past
		}
		saved := releasedWatch{heard: tableOf(r, func(*keyed.Cursor, unsafe.Pointer) { codec.Get(r.Decoder, new(struct{})) })}
		saved.silent = &keyed.Part{Load: func() {
			r.KeysBefore(func(k *keyed.Cursor, state unsafe.Pointer) {
				codec.Get(r.Decoder, new(struct{}))
				*(*hush)(state) = hush{silent: true, since: k.Last()}
				r.SetNow(offset.Clamp(offset.Clamp(k.Last(), span), 1))
				if w.expiry != keyed.Never {
					r.SetTimer(k, offset.Clamp(k.Last(), w.expiry))
				}
			})
		}}
		codec.Get(r.Decoder, &saved)
		w.started = saved.started
	}
}

// releasedJoinWithin loads two backlogs. Each left event said whether it had found a partner.
func releasedJoinWithin(around interval) func(*keyed.Released) {
	see := func(state unsafe.Pointer, at event.Index) {
		if last := (*lastRight)(state); !last.seen || last.at < at {
			*last = lastRight{true, at}
		}
	}
	return func(r *keyed.Released) {
		codec.Get(r.Decoder, &keyed.Part{Load: func() {
			r.Backlog(0, func(at event.Index, state unsafe.Pointer, value reflect.Value) {
				saved := keyed.Struct("value", value.Type(), "found", reflect.TypeFor[bool]())
				codec.Get(r.Decoder, saved.Addr().Interface())
				value.Set(saved.Field(0))
				if saved.Field(1).Bool() {
					see(state, around.first(at))
				}
			})
			r.Backlog(1, func(at event.Index, state unsafe.Pointer, value reflect.Value) {
				codec.Get(r.Decoder, value.Addr().Interface())
				see(state, at)
			})
		}})
	}
}

func releasedWindowJoin(r *keyed.Released) {
	type releasedWindows struct {
		waiting keyed.Part  `checkpoint:"waiting"`
		keys    *keyed.Part `checkpoint:"keys"`
	}
	codec.Get(r.Decoder, &releasedWindows{keyed.Part{Load: r.Visitors}, tableOf(r, nil)})
}

func (s *sections) released(r *keyed.Released) {
	type releasedSections struct {
		keys     *keyed.Part `checkpoint:"keys"`
		arrivals uint64      `checkpoint:"arrivals"`
		at       event.Index `checkpoint:"at"`
		open     bool        `checkpoint:"open"`
	}
	saved := releasedSections{keys: tableOf(r, nil)}
	codec.Get(r.Decoder, &keyed.Part{Load: func() { codec.Get(r.Decoder, &saved) }})
	*s = sections{saved.arrivals, saved.at, saved.open}
}

// releasedBook held the keys of bars that do not overlap, and the number of open bars.
type releasedBook struct {
	keys *keyed.Part `checkpoint:"keys"`
	open int         `checkpoint:"open"`
}

type releasedBucket struct {
	begun      bool        `checkpoint:"begun"`
	stampStart bool        `checkpoint:"stampStart"`
	fits       bool        `checkpoint:"fits"`
	closed     bool        `checkpoint:"closed"`
	shift      int64       `checkpoint:"shift"`
	last       event.Index `checkpoint:"last"`
	stamp      event.Index `checkpoint:"stamp"`
}

func (b releasedBucket) now() bucket {
	return bucket{begun: b.begun, shift: b.shift, stampStart: b.stampStart, last: b.last, stamp: b.stamp, fits: b.fits, closed: b.closed}
}

func (r *resampler) released(from *keyed.Released) {
	d := from.Decoder
	book := &releasedBook{keys: tableOf(from, func(k *keyed.Cursor, state unsafe.Pointer) {
		from.State(k)
		// A stream with no keys kept its one key between two bars.
		if reducer := from.StateValue(state).FieldByName("reducer"); reducer.IsNil() && r.fill == fillNothing {
			k.Forget()
		}
	})}
	switch b := &r.buckets; {
	case b.overlap > 0:
		type releasedSliding struct {
			keys *keyed.Part    `checkpoint:"keys"`
			next releasedBucket `checkpoint:"next"`
		}
		saved := releasedSliding{keys: tableOf(from, nil)}
		codec.Get(d, &saved)
		r.bucket = saved.next.now()
	case b.gap > 0, b.clock != nil:
		codec.Get(d, book)
	case b.grid != nil:
		type releasedGrid struct {
			bars    *releasedBook  `checkpoint:"bars"`
			bucket  releasedBucket `checkpoint:"bucket"`
			empties uint64         `checkpoint:"empties"`
		}
		saved := releasedGrid{bars: book}
		codec.Get(d, &saved)
		r.bucket, r.empties = saved.bucket.now(), saved.empties
	default:
		type releasedTotal struct {
			bars   *releasedBook `checkpoint:"bars"`
			latest *event.Index  `checkpoint:"latest,inplace"`
			rows   *int          `checkpoint:"rows,inplace"`
		}
		codec.Get(d, &releasedTotal{book, &r.latest, &r.rows})
		if from.Len() == 0 { // it began at 0, and matters only while a bar is open
			r.latest = math.MinInt64
		}
	}
	r.hasBars, r.hasKeys = book.open > 0, from.Len() > 0 && (r.fill != fillNothing || r.buckets.overlap > 0)
}
