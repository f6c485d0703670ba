package ta

import (
	"errors"
	"fmt"
	"strings"
)

// call is an indicator's name with its parameters, and what is wrong with them.
type call struct {
	name string
	err  error
}

func named(name string, parameters ...any) call {
	list := make([]string, len(parameters))
	for i, p := range parameters {
		list[i] = fmt.Sprint(p)
	}
	return call{name: name + "(" + strings.Join(list, ", ") + ")"}
}

// withPeriod is the call of an indicator whose one parameter is its period.
func withPeriod(name string, period, least int) call {
	return named(name, period).period("period", period, least)
}

// maxPeriod keeps every warm-up within a 32-bit int.
const maxPeriod = 500_000_000

func (c call) period(what string, n, least int) call {
	return c.require(n >= least && n <= maxPeriod, fmt.Sprintf("the %s must be from %d to %d", what, least, maxPeriod))
}

// require records the first rule that does not hold.
func (c call) require(holds bool, rule string) call {
	if !holds && c.err == nil {
		c.err = errors.New(rule)
	}
	return c
}
