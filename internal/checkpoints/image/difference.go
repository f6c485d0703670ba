package image

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/braid/braid/internal/checkpoints/codec"
)

// Difference returns the first difference between the stages of a pipeline and those of
// the image, or nil. Label names one of the former.
func (m *Image) Difference(stages []Stage, label func(int) string) error {
	for i := range stages {
		if i == len(m.Stages) {
			return fmt.Errorf("stage %d, %s, is new", i+1, label(i))
		}
		now, saved := &stages[i], &m.Stages[i]
		err := now.differsFrom(saved)
		if err == nil && !slices.EqualFunc(now.Inputs, saved.Inputs, sameWriter) {
			err = errors.New("it reads other streams than it did")
		}
		if err != nil {
			return fmt.Errorf("stage %d, %s: %w", i+1, label(i), err)
		}
	}
	if n := len(stages); n < len(m.Stages) {
		return fmt.Errorf("stage %d, %s, is gone", n+1, m.Stages[n].Name)
	}
	return nil
}

func sameWriter(a, b Input) bool { return a.Writer == b.Writer && a.Output == b.Output }

// differsFrom compares two stages, but not what they read from. A stage may gain or
// lose its name, so that it can be named ahead of a change.
func (r *Stage) differsFrom(saved *Stage) error {
	switch {
	case r.Name != saved.Name || r.Guest != saved.Guest:
		return fmt.Errorf("it was %s", saved.Name)
	case r.Given != saved.Given && r.Given != "" && saved.Given != "":
		return fmt.Errorf("it was named %q", saved.Given)
	case r.Params != saved.Params:
		return fmt.Errorf("its parameters are %.200q, and were %.200q", r.Params, saved.Params)
	case saved.Layout != r.Layout && (r.Variable == nil || !r.Variable.Fits(saved.Layout)):
		return fmt.Errorf("its state is %.200s, and was %.200s", cmp.Or(r.Layout, "nothing"), cmp.Or(saved.Layout, "nothing"))
	}
	return r.typesDifferFrom(saved)
}

func (r *Stage) typesDifferFrom(saved *Stage) error {
	if len(r.Inputs) != len(saved.Inputs) || len(r.Outputs) != len(saved.Outputs) {
		return fmt.Errorf("it had %d inputs and %d outputs", len(saved.Inputs), len(saved.Outputs))
	}
	for i, in := range r.Inputs {
		if was := saved.Inputs[i]; !codec.Fits(was.Layout, in.Layout) {
			return fmt.Errorf("the values of input %d are %.200s, and were %.200s", i, in.Layout, was.Layout)
		}
	}
	for i, out := range r.Outputs {
		if was := saved.Outputs[i]; !codec.Fits(was.Layout, out.Layout) {
			return fmt.Errorf("it gives a %s, saved as %.200s, and gave a %s, saved as %.200s", out.Type, out.Layout, was.Type, was.Layout)
		}
	}
	return nil
}
