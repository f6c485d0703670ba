package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
)

// maxTrials bounds the size of the pipeline.
const maxTrials = 256

func (s *strategy) addFlags(flags *flag.FlagSet) {
	flags.IntVar(&s.window, "window", s.window, "how many aligned `rows` the fit covers")
	flags.Float64Var(&s.entry, "entry", s.entry, "open a position when |z| is above this `band`")
	flags.Float64Var(&s.exit, "exit", s.exit, "close it when z is back within this `band`")
	flags.Float64Var(&s.stake, "stake", s.stake, "the `money` to put into the first side")
	flags.Float64Var(&s.fee, "fee", s.fee, "the `fraction` of each trade's value that is paid as a fee")
}

func (s strategy) check() error {
	switch {
	case s.window < 3:
		return fmt.Errorf("-window %d: a fit needs at least 3 rows", s.window)
	case !(s.exit >= 0 && s.exit < s.entry):
		return fmt.Errorf("-exit %v must be at least 0, and below -entry %v", s.exit, s.entry)
	case !(s.stake > 0) || math.IsInf(s.stake, 0):
		return fmt.Errorf("-stake %v must be finite and above 0", s.stake)
	case !(math.Abs(s.fee) < 1):
		return fmt.Errorf("-fee %v must be a fraction: 0.001 is 0.1%%", s.fee)
	}
	return nil
}

// sweep returns base with every combination of the values in sweeps, each of which
// has the form flag=a,b,c.
func sweep(base strategy, sweeps []string) ([]strategy, error) {
	strategies, swept := []strategy{base}, map[string]bool{}
	for _, text := range sweeps {
		name, list, ok := strings.Cut(text, "=")
		values := strings.Split(list, ",")
		switch {
		case !ok:
			return nil, fmt.Errorf("-sweep %s: write it as flag=a,b,c", text)
		case swept[name]:
			return nil, fmt.Errorf("-sweep %s: list all the values of %s at once", text, name)
		case len(strategies)*len(values) > maxTrials:
			return nil, fmt.Errorf("-sweep: there are more than %d combinations", maxTrials)
		}
		swept[name] = true
		var more []strategy
		for _, s := range strategies {
			for _, value := range values {
				varied, err := s.with(name, strings.TrimSpace(value))
				if err != nil {
					return nil, fmt.Errorf("-sweep %s: %w", text, err)
				}
				if !slices.Contains(more, varied) {
					more = append(more, varied)
				}
			}
		}
		strategies = more
	}
	for _, s := range strategies {
		if err := s.check(); err != nil {
			return nil, err
		}
	}
	return strategies, nil
}

// with returns a copy in which one flag has another value.
func (s strategy) with(name, value string) (strategy, error) {
	var flags flag.FlagSet
	s.addFlags(&flags)
	if flags.Lookup(name) == nil {
		return s, errors.New("only window, entry, exit, stake and fee can be swept")
	}
	if flags.Set(name, value) != nil {
		return s, fmt.Errorf("%q is no value for -%s", value, name)
	}
	s.label = strings.TrimSpace(s.label + " " + name + "=" + value)
	return s, nil
}
