package main

import (
	"fmt"
	"math"
	"strings"
)

// gauge is a measurement that has no peer.
type gauge struct {
	id, title, target string
	measure           func() (figures, error)
}

type figures []figure

type figure struct {
	value float64
	unit  string
	limit float64 // the most that the value may be
}

// noLimit is the limit of a figure that only informs.
const noLimit = math.MaxFloat64

func (f figures) String() string {
	var parts []string
	for _, x := range f {
		parts = append(parts, fmt.Sprintf("%.3g %s", x.value, x.unit))
	}
	return strings.Join(parts, ", ")
}

const savedTargets = "5% of the bytes and the pause, 25% of memory, 2x to restore"

var gauges = []gauge{
	{"memory", "Peak memory of the main job, streamed", "within 1.2x, under 64 MiB", streamingMemory},
	{"allocs", "Allocations in the main job, streamed", "under 1 per 1,000 events", allocations},
	{"length", "Time per event at 10x the events", "within 1.3x", lengthScaling},
	{"window", "Time per event at window 100,000 against 100", "within 3x; the median by log(window)", windowScaling},
	{"counters", "Cost of the counters on the main job", "under 2%", counterCost},
	{"delay", "Live delay through five stages and a join with a silent input", "median within 10x of five bare hops", liveDelay},
	{"idle", "An idle live pipeline", "under 1% of a core", idleCost},
	{"graphs", "Peak memory of large graphs", "modest", largeGraphs},
	{"keys", "Peak memory of RollingMean(20) over 1 million keys", "at most 450 MiB; the aim is 300", millionKeys},
	{"savedkeys", "Checkpoints of those keys, of which 1% change", savedTargets, savedMeans.measure},
	{"savedtimers", "The same with a timer for each key", savedTargets, savedTimers.measure},
	{"savedsliding", "The same with sliding bars", savedTargets, savedSliding.measure},
	{"timers", "Peak memory of 1 million keys with a timer each", "under 400 MiB", millionTimers},
	{"overlap", "Time of a keyed sliding mean at width/step 300 against 3", "within 1.5x", overlapScaling},
	{"passing", "Time per event of timers, sliding bars, sessions and joins at 10x the events", "within 1.3x, with memory flat", keyedLengthScaling},
}
