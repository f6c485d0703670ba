package docs

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/stage/stagetest"
)

// The state of docs/state.md.

type position interface{ shares() int }
type long int
type short int

func (n long) shares() int  { return int(n) }
func (n short) shares() int { return -int(n) }

type holding struct {
	Position position
	Refusal  error
	Daily    map[time.Time]int

	kinds  []position     `checkpoint:"-"` // a value of each type that Position may hold
	errors []error        `checkpoint:"-"` // these come back as themselves, so == works too
	zone   *time.Location `checkpoint:"-"` // the zone of the keys of Daily
}

func TestAStateListsWhatARestoreMustFind(t *testing.T) {
	results, err := stagetest.CheckPipeline(t.Context(), func(p *stage.Pipeline) stage.Stream[string] {
		closed := errors.New("closed")
		zone, err := time.LoadLocation("Asia/Tokyo")
		require.NoError(t, err)
		initial := holding{Daily: map[time.Time]int{}, kinds: []position{long(0), short(0)}, errors: []error{closed}, zone: zone}
		return operators.Scan(source.Slice(p, make([]int, 40)), initial, func(a *holding, e event.Event[int]) (string, bool) {
			if e.Index == 0 {
				a.Position, a.Refusal = short(5), closed
			}
			a.Daily[time.Date(2026, 1, 5, 0, 0, 0, 0, zone)]++
			return fmt.Sprint(a.Position.shares(), a.Refusal == closed, len(a.Daily)), true //nolint:errorlint // == is the point
		})
	})
	require.NoError(t, err)
	assert.Equal(t, "-5 true 1", results[39].Value)
}
