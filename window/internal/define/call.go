package define

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

// Call is a function's name with its parameters, and what is wrong with them.
type Call struct {
	Name string
	Err  error
}

// Named returns the call of a function. Saved states are matched by its name, so
// it must list every parameter.
func Named(name string, parameters ...any) Call {
	list := make([]string, len(parameters))
	for i, p := range parameters {
		list[i] = fmt.Sprint(p)
	}
	return Call{Name: name + "(" + strings.Join(list, ", ") + ")"}
}

// WithPeriod is the call of a function whose one parameter is its period.
func WithPeriod(name string, period, least int) Call {
	return Named(name, period).Period("period", period, least)
}

// maxPeriod keeps every warm-up within a 32-bit int.
const maxPeriod = 500_000_000

// Period checks a parameter that counts samples.
func (c Call) Period(what string, n, least int) Call {
	return c.Count(what, n, least, maxPeriod)
}

// FastAndSlow checks the periods of two averages.
func (c Call) FastAndSlow(fast, slow int) Call {
	return c.Period("fast period", fast, 1).Period("slow period", slow, 1).
		Require(fast <= slow, "the fast period must not be longer than the slow one")
}

// Require records the first rule that does not hold.
func (c Call) Require(holds bool, rule string) Call {
	if !holds && c.Err == nil {
		c.Err = errors.New(rule)
	}
	return c
}

// Count checks a whole number against its bounds.
func (c Call) Count(what string, n, least, most int) Call {
	return c.Require(n >= least && n <= most, fmt.Sprintf("the %s must be from %d to %d", what, least, most))
}

// Finite checks a number that may have either sign.
func (c Call) Finite(what string, x float64) Call {
	return c.Require(math.Abs(x) <= math.MaxFloat64, "the "+what+" must be finite")
}

// NotNegative checks a number that may be 0.
func (c Call) NotNegative(what string, x float64) Call {
	return c.Require(x >= 0 && x <= math.MaxFloat64, "the "+what+" must be finite and at least 0")
}

// Positive checks a number that may not be 0.
func (c Call) Positive(what string, x float64) Call {
	return c.Require(x > 0 && x <= math.MaxFloat64, "the "+what+" must be finite and above 0")
}

// Fraction checks a share of a whole.
func (c Call) Fraction(what string, x float64) Call {
	return c.Require(x >= 0 && x <= 1, "the "+what+" must be from 0 to 1")
}
