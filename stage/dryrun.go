package stage

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/braid/braid/internal/checkpoints/image"
)

// Outcome is what a start does with what was saved of a stage.
type Outcome string

// The outcomes.
const (
	Kept        Outcome = "keeps"
	Converted   Outcome = "converts" // a type has changed, and its values are carried over
	StartsEmpty Outcome = "starts empty"
	Dropped     Outcome = "drops" // the stage is gone
	Refused     Outcome = "refuses"
)

// Fate is the outcome for one stage.
type Fate struct {
	Stage   string
	Outcome Outcome
	// Why is the reason for StartsEmpty or Refused, with the remedy if there is one.
	Why string
}

// Fates lists the stages in the order of wiring, and then those that are gone.
type Fates []Fate

// String gives one line for each stage.
func (fates Fates) String() string {
	var text strings.Builder
	for _, f := range fates {
		fmt.Fprintf(&text, "%-12s %s", f.Outcome, f.Stage)
		if f.Why != "" {
			text.WriteString(": " + f.Why)
		}
		text.WriteString("\n")
	}
	return text.String()
}

// DryRun says what Run would make of the newest checkpoint, and returns the error with
// which Run would refuse to start. It loads every state and calls the functions of [Convert].
// It runs no stage, and neither locks nor changes the store, so the old program may be running.
//
// It uses the pipeline up, as Run does.
func (p *Pipeline) DryRun(ctx context.Context) (Fates, error) {
	if !p.checkpointed() {
		return nil, errNoCheckpoints
	}
	if err := p.useUp(); err != nil {
		return nil, err
	}
	k := p.keeper
	defer close(k.over)
	k.result = ErrStopped
	if err := p.check(); err != nil {
		return nil, err
	}
	p.ready(ctx)
	defer p.cancel(nil)
	var err error
	if k.vault, _, err = image.Look(ctx, p.settings.store); err != nil {
		return nil, err
	}
	r, err := k.resume()
	if r == nil && err != nil {
		return nil, err
	}
	return k.fates(r), err
}

// fates describes a resumption, which is nil for an empty store.
func (k *keeper) fates(r *resumption) (fates Fates) {
	for i, n := range k.members {
		f := Fate{Stage: n.label(), Outcome: Kept}
		switch {
		case r == nil:
			f.Outcome, f.Why = StartsEmpty, "there is no checkpoint"
		case !r.Heirs[i].KeepsState || r.Heirs[i].Why != "":
			f.Outcome, f.Why = StartsEmpty, r.Heirs[i].Why
		case r.converted[i]:
			f.Outcome = Converted
		}
		fates = append(fates, f)
	}
	if r == nil {
		return fates
	}
	for _, gone := range r.Dropped {
		fates = append(fates, Fate{Stage: gone.Label, Outcome: Dropped})
	}
	for _, refusal := range slices.Concat(r.faults, r.Refusals) {
		from := 0
		if refusal.Gone {
			from = len(k.members)
		}
		f := &fates[from+slices.IndexFunc(fates[from:], func(f Fate) bool { return f.Stage == refusal.Stage })]
		if f.Outcome == Refused {
			f.Why += "; " + refusal.Text()
		} else {
			f.Outcome, f.Why = Refused, refusal.Text()
		}
	}
	return fates
}
