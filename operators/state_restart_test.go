package operators_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/stage/stagetest"
	"github.com/braid/braid/window"
)

// restarted runs a pipeline over the numbers below 60, unbroken and with restarts, and
// returns its last result.
func restarted[T any](t *testing.T, wire func(stage.Stream[int]) stage.Stream[T]) (string, error) {
	results, err := stagetest.CheckPipeline(t.Context(), func(p *stage.Pipeline) stage.Stream[string] {
		numbers := make([]int, 60)
		for i := range numbers {
			numbers[i] = i
		}
		return operators.Map(wire(source.Slice(p, numbers)), func(v T) string { return fmt.Sprint(v) })
	})
	if err != nil {
		return "", err
	}
	return results[len(results)-1].Value, nil
}

type member struct {
	roles []string
	plan  *string
	total *int
	own   int
	bump  func() `checkpoint:"-"`
}

func TestKeysThatShareMemoryBehaveTheSameAfterRestarts(t *testing.T) {
	last, err := restarted(t, func(s stage.Stream[int]) stage.Stream[event.Keyed[int, string]] {
		guest, plans, total := []string{"guest"}, []string{"free", "pro"}, new(int)
		initial := func(int) *member {
			m := &member{roles: guest, plan: &plans[0], total: total}
			m.bump = func() { m.own++ }
			return m
		}
		users := operators.KeyBy(s, func(i int) (int, int) { return i % (3 + i/10), i })
		return operators.ScanByKey(users, initial, func(state **member, e event.Event[int]) (string, bool) {
			m := *state
			if e.Value == 4 {
				m.roles, m.plan = []string{"admin"}, &plans[1]
			}
			*m.total++
			m.bump()
			return fmt.Sprint(m.roles, *m.plan, *m.total, m.own, guest, plans), true
		})
	})
	require.NoError(t, err)
	assert.Equal(t, "{3 [guest]free60 10 [guest] [free pro]}", last)
}

func TestTimesAndAddressesAreOrdinaryKeys(t *testing.T) {
	type visit struct {
		from netip.Addr
		day  time.Time
	}
	visits := func(s stage.Stream[int]) stage.Stream[visit] {
		zone, err := time.LoadLocation("America/New_York")
		require.NoError(t, err)
		return operators.Map(s, func(i int) visit {
			return visit{netip.MustParseAddr("fe80::1%eth0"), time.Date(2026, 1, 1+i%2, 0, 0, 0, 0, zone)}
		})
	}
	last, err := restarted(t, func(s stage.Stream[int]) stage.Stream[float64] {
		counts := operators.ApplyByKey(operators.KeyBy(visits(s), func(v visit) (visit, float64) { return v, 1 }), window.ExpandingSum())
		return operators.Map(counts, func(c event.Keyed[visit, float64]) float64 { return c.Value })
	})
	require.NoError(t, err)
	assert.Equal(t, "30", last)

	last, err = restarted(t, func(s stage.Stream[int]) stage.Stream[float64] {
		return operators.Apply(visits(s), window.CountDistinct[visit]())
	})
	require.NoError(t, err)
	assert.Equal(t, "2", last)

	last, err = restarted(t, func(s stage.Stream[int]) stage.Stream[int64] {
		return operators.Map(operators.Apply(visits(s), window.MostFrequent[visit](1)), func(top []window.Frequency[visit]) int64 { return top[0].Count })
	})
	require.NoError(t, err)
	assert.Equal(t, "30", last)

	_, err = restarted(t, func(s stage.Stream[int]) stage.Stream[float64] {
		return operators.Apply(operators.Map(s, func(int) error { return nil }), window.CountDistinct[error]())
	})
	assert.ErrorContains(t, err, "key by its text")
}

// dice is a stepper whose generator draws on a field that is saved, and whose prize
// starts as one that all keys share.
type dice struct {
	source *rand.PCG
	rng    *rand.Rand `checkpoint:"-"`
	prize  *int
	best   *int `checkpoint:"-"`
}

func (d *dice) Step(_ event.Index, v int) string {
	if v == 4 {
		d.prize = new(*d.best)
	}
	return fmt.Sprint(d.rng.IntN(1000), *d.prize)
}

func TestAStepperKeepsWhatItsSettingsPointTo(t *testing.T) {
	rolls := func() window.Func[int, string] {
		none, best := new(0), new(100)
		return window.Define(window.Definition[int, string]{Name: "Rolls", New: func() window.Stepper[int, string] {
			source := rand.NewPCG(1, 2)
			return &dice{source, rand.New(source), none, best}
		}})
	}
	last, err := restarted(t, func(s stage.Stream[int]) stage.Stream[string] { return operators.Apply(s, rolls()) })
	require.NoError(t, err)
	assert.Regexp(t, ` 100$`, last)

	last, err = restarted(t, func(s stage.Stream[int]) stage.Stream[event.Keyed[int, string]] {
		return operators.ApplyByKey(operators.KeyBy(s, func(i int) (int, int) { return i % (3 + i/10), i }), rolls())
	})
	require.NoError(t, err)
	assert.Regexp(t, ` 0}$`, last)
}
