package define

import (
	"errors"
	"fmt"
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
	return c.Require(n >= least && n <= maxPeriod, fmt.Sprintf("the %s must be from %d to %d", what, least, maxPeriod))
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
