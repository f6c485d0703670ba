package catalogue

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/braid/braid/event"
)

func TestNoFunctionIsLeftOutOfTheBenchmark(t *testing.T) {
	for _, e := range entries() {
		assert.NotEqual(t, e.race.none, len(e.race.rows(e.name)) > 0, "%s needs a race with a rival, or to be marked unrivalled", e.name)
		if e.peers.talib != "" {
			callsIt := func(rival string) bool { return strings.Contains(rival, "talib."+e.peers.talib+"(") }
			assert.True(t, slices.ContainsFunc(e.race.rivals, callsIt), "%s is not raced against TA-Lib's %s", e.name, e.peers.talib)
		}
	}
}

func TestEveryRaceRuns(t *testing.T) {
	in := walk(seeded(14), 50)
	var bars []event.Bar
	for _, e := range in {
		bars = append(bars, e.Value)
	}
	for _, r := range allRaces() {
		job := r.Prepare(in.index(), bars)
		assert.NoError(t, job.Run(), r.Name)
		assert.NotEmpty(t, job.Answer(0), r.Name)
	}
}

func allRaces() []Race {
	all := Races()
	for _, d := range Duels() {
		all = append(all, d.Race)
	}
	return all
}
