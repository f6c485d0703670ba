package image

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/braid/braid/internal/checkpoints/codec"
)

// Candidate is a stage that is about to run. Its record has only what says which stage it is.
type Candidate struct {
	Stage
	Variable *codec.Variable // nil if it has no state
	Tuning   *regexp.Regexp  // the parts of Name and Params that may change; may be nil
	Events   []reflect.Type  // of each input
}

// Rules is what a program says about its changes.
type Rules struct {
	AllowChanges bool
	Renamed      [][2]string // from, to
	Abandoned    []string
	Evolution    codec.Evolution
}

// Heir says what a stage takes from a checkpoint.
type Heir struct {
	// Stage is the saved one whose place it has, or nil. It takes that one's watermarks.
	*Stage
	KeepsState  bool
	KeepsEvents bool // those that were queued, or in calls
	// Abandoned says that the program lets it start empty, if the state turns out not to fit.
	Abandoned bool
	Why       string // it does not keep its state
}

// Match is how a pipeline goes on from an image.
type Match struct {
	Heirs []Heir // one for each stage
	// Dropped lists the saved stages that have no heir, and are dropped.
	Dropped []*Stage
	// Changed says that stages have come, gone or started afresh.
	Changed bool
	// Refusals lists why it cannot, each with its remedy.
	Refusals []Refusal
}

// Refusal is a difference that the program has not settled.
type Refusal struct {
	Stage, Reason, Remedy string
	Gone                  bool // the stage is a saved one
}

// Text returns the reason with its remedy.
func (r Refusal) Text() string {
	if r.Remedy == "" {
		return r.Reason
	}
	return r.Reason + ": " + r.Remedy
}

// Refusal returns the error that lists the refusals, or nil.
func (m *Match) Refusal() error {
	if m.Refusals == nil {
		return nil
	}
	text := "it is of a different pipeline:"
	for _, r := range m.Refusals {
		text += "\n  " + r.Stage + ": " + r.Text()
	}
	return errors.New(text)
}

const allowChanges = "add stage.AllowChanges()"

// Match matches the stages of a pipeline with the saved ones. It renames those.
func (m *Image) Match(now []Candidate, rules *Rules) *Match {
	m.rename(now, rules.Renamed)
	result := &Match{Heirs: make([]Heir, len(now))}
	places := pair(now, m.Stages)
	for i := range now {
		c := &now[i]
		if places[i] < 0 {
			result.Heirs[i].Why = "it is new"
			result.change(rules, c.Label, "it is new, and would start empty")
			continue
		}
		saved := &m.Stages[places[i]]
		result.Heirs[i] = result.inherit(c, saved, rules)
		sameWriter := func(a, b Input) bool { return places[a.Writer] == b.Writer && a.Output == b.Output }
		if !slices.EqualFunc(c.Inputs, saved.Inputs, sameWriter) {
			// Where its writer is new or has gone, that one's line says so already.
			if slices.ContainsFunc(c.Inputs, func(in Input) bool { return places[in.Writer] < 0 }) ||
				slices.ContainsFunc(saved.Inputs, func(in Input) bool { return !slices.Contains(places, in.Writer) }) {
				result.Changed = true
			} else {
				result.change(rules, c.Label, "it reads other streams than it did")
			}
		}
	}
	for j := range m.Stages {
		if !slices.Contains(places, j) {
			result.drop(&m.Stages[j], now, places, rules)
		}
	}
	return result
}

// rename gives the saved stages their new names. A name that is in use again stays, since it
// is then another stage's by now.
func (m *Image) rename(now []Candidate, renamed [][2]string) {
	for range renamed { // they may chain, in any order
		for _, names := range renamed {
			from := slices.IndexFunc(m.Stages, func(s Stage) bool { return s.Given == names[0] || s.Given == "" && s.Label == names[0] })
			done := slices.ContainsFunc(m.Stages, func(s Stage) bool { return s.Given == names[1] })
			wanted := slices.ContainsFunc(now, func(c Candidate) bool { return c.Given == names[1] }) ||
				slices.ContainsFunc(renamed, func(next [2]string) bool { return next[0] == names[1] })
			has := func(name string) bool {
				return slices.ContainsFunc(now, func(c Candidate) bool { return c.Given == name })
			}
			if from >= 0 && !done && wanted && (has(names[1]) || !has(names[0])) {
				m.Stages[from].Given = names[1]
			}
		}
	}
}

// change notes a difference that loses nothing.
func (m *Match) change(rules *Rules, stage, reason string) {
	m.Changed = true
	if !rules.AllowChanges {
		m.Refusals = append(m.Refusals, Refusal{Stage: stage, Reason: reason, Remedy: allowChanges})
	}
}

// id is the name by which a program can speak of a saved stage.
func (s *Stage) id() string { return cmp.Or(s.Given, s.Label) }

func (s *Stage) abandon() string { return fmt.Sprintf("stage.Abandon(%q)", s.id()) }

// holds says what would be lost with the stage, if anything.
func (s *Stage) holds() string {
	var all []string
	switch {
	case s.Layout != "" && len(s.Inputs) == 0 && !s.Guest:
		all = append(all, "position")
	case s.Layout != "":
		all = append(all, "state")
	}
	if s.HasEvents() {
		all = append(all, "events")
	}
	return strings.Join(all, " and ")
}

// HasEvents reports whether events were saved with the stage.
func (s *Stage) HasEvents() bool {
	return s.Held > 0 || slices.ContainsFunc(s.Inputs, func(in Input) bool { return in.Count > 0 })
}

// drop is for a saved stage that has no heir.
func (m *Match) drop(saved *Stage, now []Candidate, places []int, rules *Rules) {
	m.Dropped = append(m.Dropped, saved)
	lost := saved.holds()
	switch {
	case slices.Contains(rules.Abandoned, saved.id()):
		m.Changed = true
	case lost == "" && rules.AllowChanges:
		m.Changed = true
	case lost == "":
		m.Refusals = append(m.Refusals, Refusal{saved.Label, "it is gone", allowChanges, true})
	default:
		remedy := "to drop that, add " + saved.abandon()
		for i, c := range now {
			if places[i] >= 0 || operator(c.Name) != operator(saved.Name) || c.parametersDiffer(saved) != "" {
				continue
			}
			if c.Given == "" {
				remedy += fmt.Sprintf("; if it is now %s, name that, say \"x\", and add stage.Renamed(%q, \"x\")", c.Label, saved.id())
			} else {
				remedy += fmt.Sprintf("; if it is now %s, add stage.Renamed(%q, %q)", c.Label, saved.id(), c.Given)
			}
		}
		m.Refusals = append(m.Refusals, Refusal{saved.Label, "it is gone, and its saved " + lost + " would be lost", remedy, true})
	}
}

// inherit says what a stage takes from the saved one whose place it has.
func (m *Match) inherit(c *Candidate, saved *Stage, rules *Rules) Heir {
	h := Heir{Stage: saved, KeepsState: true, KeepsEvents: true, Abandoned: slices.Contains(rules.Abandoned, saved.id())}
	// misfit is for a difference, which may make it lose something.
	misfit := func(loses bool, why string, err error) {
		switch {
		case h.Abandoned:
			m.Changed = true
		case loses:
			m.Refusals = append(m.Refusals, saved.Refuse(c.Label, why, err))
		default:
			m.change(rules, c.Label, why)
		}
	}
	if why, err := c.stateDiffers(saved, &rules.Evolution); why != "" {
		h.KeepsState, h.Why = false, why
		misfit(saved.Layout != "", why, err)
	}
	if why, err := c.eventsDiffer(saved, &rules.Evolution); why != "" {
		h.KeepsEvents = false
		if saved.HasEvents() || h.KeepsState {
			misfit(saved.HasEvents(), why, err)
		}
	}
	if !c.hasShapeOf(saved) {
		h.Stage, h.KeepsState = nil, false
	}
	return h
}

// Refuse returns the refusal for something saved of s that does not fit its heir. Err may
// be a [codec.Misfit].
func (s *Stage) Refuse(heir, why string, err error) Refusal {
	remedy := "undo that or, to drop what was saved, add " + s.abandon()
	if misfit, ok := errors.AsType[*codec.Misfit](err); ok {
		remedy = fmt.Sprintf("to keep what was saved, declare the type as it was and add stage.Convert(func(Old) (New, error) {...}) "+
			"for %v or a type within it; to drop it, add %s", misfit.Type, s.abandon())
	}
	return Refusal{Stage: heir, Reason: why, Remedy: remedy}
}

// hasShapeOf reports whether two stages have as many inputs and outputs. A source's stream of
// late events may come and go.
func (c *Candidate) hasShapeOf(saved *Stage) bool {
	sources := len(c.Inputs) == 0 && len(c.Outputs) > 0 && len(saved.Outputs) > 0
	return len(c.Inputs) == len(saved.Inputs) && (sources || len(c.Outputs) == len(saved.Outputs))
}

func (c *Candidate) stateDiffers(saved *Stage, with *codec.Evolution) (why string, err error) {
	switch why := c.parametersDiffer(saved); {
	case why != "":
		return why, nil
	case !c.hasShapeOf(saved):
		return fmt.Sprintf("it had %d inputs and %d outputs", len(saved.Inputs), len(saved.Outputs)), nil
	case c.Variable == nil && saved.Layout != "":
		return "it has no state now", nil
	case c.Variable != nil && saved.Layout == "":
		return "it had no state", nil
	case c.Variable != nil:
		err = c.Variable.Fits(saved.Layout, with)
	}
	if err != nil {
		return "its state: " + err.Error(), err
	}
	return "", nil
}

func (c *Candidate) eventsDiffer(saved *Stage, with *codec.Evolution) (why string, err error) {
	if !c.hasShapeOf(saved) {
		return "it has other inputs or outputs, so its saved events would be lost", nil
	}
	if saved.Held > 0 && operator(c.Name) != operator(saved.Name) {
		return fmt.Sprintf("it cannot take over the unfinished work of %s", saved.Name), nil
	}
	for i, in := range saved.Inputs {
		if err := with.Fits(in.Layout, c.Events[i]); err != nil {
			return fmt.Sprintf("the events of input %d: %v", i, err), err
		}
	}
	return "", nil
}

func (c *Candidate) parametersDiffer(saved *Stage) string {
	switch {
	case !c.untuned(c.Name, saved.Name):
		return "it was " + saved.Name
	case !c.untuned(c.Params, saved.Params):
		return fmt.Sprintf("its parameters are %.200q, and were %.200q", c.Params, saved.Params)
	}
	return ""
}

// untuned reports whether two texts are the same but for tuning.
func (c *Candidate) untuned(a, b string) bool {
	if a == b || c.Tuning == nil {
		return a == b
	}
	return slices.Equal(c.words(a), c.words(b))
}

// words returns those of a name or of parameters that are no tuning.
func (c *Candidate) words(text string) []string {
	if c.Tuning != nil {
		text = c.Tuning.ReplaceAllString(text, ",")
	}
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("(), ", r) })
}
