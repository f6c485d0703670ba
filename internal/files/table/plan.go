package table

import (
	"github.com/braid/braid/internal/files/ahead"
	"github.com/braid/braid/internal/files/syntax"
)

const (
	// planRows is how many rows it takes to show how columns are read.
	planRows = 64
	// planRest is how many plans are skipped after one whose blocks were of little use.
	planRest = 32
)

// planning is what the reader knows of how well its blocks serve.
type planning struct {
	plan *ahead.Plan
	// Rows since the plan was made, and those among them whose cutting a block has saved.
	seen, saved int
	resting     int
}

// revisePlan returns what to prepare of the next chunks, or nil for nothing.
func (r *Reader) revisePlan() *ahead.Plan {
	if r.seen < planRows {
		return r.plan
	}
	if r.block != nil && r.saved < r.seen/2 {
		r.resting = planRest
	}
	r.plan = nil
	if r.resting > 0 {
		r.resting--
	} else if ahead.Suits(r.chunk) {
		r.plan = r.newPlan()
	}
	r.seen, r.saved = 0, 0
	for i := range r.fields {
		r.fields[i].uses, r.fields[i].looks = [ahead.Kinds]int{}, 0
	}
	return r.plan
}

func (r *Reader) newPlan() *ahead.Plan {
	csv, _ := r.rows.Format.(*syntax.CSV)
	if csv != nil && !csv.HasGrids() {
		return nil
	}
	plan := &ahead.Plan{CSV: csv, Numbers: r.numbers, Fields: make([]ahead.Field, 0, len(r.fields))}
	if csv == nil && r.needsNoTime() {
		want := r.config.Want
		plan.Refuse = func(keys []string) bool { return timeKey(keys, want) != "" }
	}
	for slot := range r.fields {
		f := &r.fields[slot]
		planned, used := ahead.Field{Slot: slot}, f.looks > 0
		for kind, uses := range f.uses {
			// A value that few rows need is cheaper to read when it is asked for.
			planned.Kinds[kind], used = uses > r.seen/3, used || uses > 0
		}
		parser := f.column.Times
		if len(r.index.columns) == 1 && f.column == &r.index.columns[0] {
			parser = r.index.parser
		}
		planned.Loose = parser != nil && parser.ReadsLoose()
		switch {
		case csv != nil:
			planned.Cell = csv.Place(f.column) - 1
		case used:
			planned.Cell = len(plan.Columns)
			plan.Columns = append(plan.Columns, syntax.Column{Name: f.column.Name, Route: f.column.Route})
		default:
			continue
		}
		if planned.Cell >= 0 {
			plan.Fields = append(plan.Fields, planned)
		}
	}
	return plan
}
