package flat_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/flat"
)

func TestNestedValue(t *testing.T) {
	type value struct {
		MACDLine float32
		PlusDI   int
		note     string
		Up, Down bool
		P95High  [2]event.Pair[uint8, float64]
	}
	l, err := flat.Of[value]("x", nil)
	require.NoError(t, err)
	assert.Equal(t, []string{
		"x_macd_line", "x_plus_di", "x_up", "x_down",
		"x_p95_high_0_a", "x_p95_high_0_b", "x_p95_high_1_a", "x_p95_high_1_b",
	}, l.Names)
	v := value{0.5, -2, "skipped", true, false, [2]event.Pair[uint8, float64]{{A: 3, B: 4}, {A: 5, B: 6}}}
	assert.Equal(t, event.Row{9, 0.5, -2, 1, 0, 3, 4, 5, 6}, l.Append(event.Row{9}, &v))
}

func TestRowKeepsTheWidthOfItsNames(t *testing.T) {
	l, err := flat.Of[event.Row]("x", []string{"a", "b"})
	require.NoError(t, err)
	assert.Equal(t, []string{"x_a", "x_b"}, l.Names)
	assert.Equal(t, "[1 NaN]", fmt.Sprint(l.Append(nil, &event.Row{1})))
	assert.Equal(t, event.Row{1, 2}, l.Append(nil, &event.Row{1, 2, 3}))
}

func TestRefusals(t *testing.T) {
	_, err := flat.Of[event.Keyed[string, float64]]("x", nil)
	assert.EqualError(t, err, "column x_key has type string, which is not a number")
	_, err = flat.Of[event.Pair[float64, time.Time]]("x", nil)
	assert.EqualError(t, err, "column x_b has type time.Time, which has no exported numbers")
	_, err = flat.Of[event.Row]("x", nil)
	assert.EqualError(t, err, "the output, of type event.Row, has no named columns")
}
