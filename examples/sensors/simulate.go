package main

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

const (
	sensorCount = 5000
	period      = time.Minute // between two readings of a sensor
)

var start = time.Date(2024, 3, 14, 9, 0, 0, 0, time.UTC)

// A fault shifts a sensor's readings for some minutes, or with no shift stops them.
type fault struct {
	from, until time.Duration
	shift       float64
}

var faults = map[int]fault{
	13:   {0, time.Hour, 0},
	404:  {20 * time.Minute, 30 * time.Minute, 0},
	1234: {15 * time.Minute, 18 * time.Minute, 8},
	2699: {45 * time.Minute, 53 * time.Minute, 8}, // to between the two limits
	3141: {40 * time.Minute, 41 * time.Minute, -12},
	4999: {50 * time.Minute, time.Hour, 0},
}

func sensorNames() []string {
	names := make([]string, sensorCount)
	for i := range names {
		names[i] = fmt.Sprintf("sensor-%04d", i)
	}
	return names
}

// isOffline reports whether a sensor keeps its readings to itself for now. Besides those that a fault
// silences, every fiftieth loses its network for too short a time to raise an alert.
func isOffline(sensor int, at time.Duration) bool {
	f := faults[sensor]
	return f.shift == 0 && f.from <= at && at < f.until || sensor%50 == 7 && at/time.Minute == 39
}

// simulate gives an hour in which the sensors report in turn. Each has a level of
// its own, so no one threshold would serve them all. One that is back online
// sends its present reading, and then its backlog.
func simulate(names []string) iter.Seq[event.Event[upload]] {
	return func(yield func(event.Event[upload]) bool) {
		r, backlogs := rand.New(rand.NewPCG(1, 0)), map[int][]event.Event[float64]{}
		for n, at := 0, time.Duration(0); at < time.Hour; n, at = n+1, at+period/sensorCount {
			i, now := n%sensorCount, event.Index(start.Add(at).UnixNano())
			e := event.Event[float64]{Index: now, Value: float64(i%60) + at.Hours() + r.Float64()}
			if f := faults[i]; f.from <= at && at < f.until {
				e.Value += f.shift
			}
			if isOffline(i, at) {
				backlogs[i] = append(backlogs[i], e)
				continue
			}
			for _, e := range append([]event.Event[float64]{e}, backlogs[i]...) {
				if !yield(event.Event[upload]{Index: now, Value: upload{Key: names[i], Value: e}}) {
					return
				}
			}
			delete(backlogs, i)
		}
	}
}

// lowerAtHalfTime plays someone who lowers the limit to 65 degrees at 09:30. In a
// service, an HTTP handler or a watcher of a settings file would call Set.
func lowerAtHalfTime(readings stage.Stream[reading], limit *operators.Setting[float64]) {
	halfTime := event.Index(start.Add(30 * time.Minute).UnixNano())
	sink.Func(readings.ReadBy("night shift"), func(e event.Event[reading]) error {
		if e.Index >= halfTime && limit.Value() != 65 {
			limit.Set(65)
		}
		return nil
	})
}
