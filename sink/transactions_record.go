package sink

import (
	"encoding/json"
	"fmt"
	"slices"
)

// record is what a [Destination] keeps of a job's progress. Its JSON is a stored format.
type record struct {
	Job    string `json:"job"`    // empty for a run without checkpoints
	Rows   int64  `json:"rows"`   // how many have been written
	Taker  string `json:"taker"`  // the run that took the last of those from its stream
	Writer string `json:"writer"` // the run that wrote this record

	text string // as the destination has it
}

func parseRecord(text string) (record, error) {
	r := record{text: text}
	if text == "" {
		return r, nil
	}
	if err := json.Unmarshal([]byte(text), &r); err != nil || r.Writer == "" || r.Rows < 0 {
		return r, fmt.Errorf("the destination's record of progress, %.200q, is not one of braid's", text)
	}
	return r, nil
}

// ledger is what a checkpoint keeps of a job's progress.
type ledger struct {
	Job     string  `checkpoint:"Job"`     // random, and kept for as long as there are checkpoints
	Written int64   `checkpoint:"Written"` // the rows known to be written, which come before those that are kept
	Takers  []taker `checkpoint:"Takers"`  // of the last of those, and of all later rows
}

// taker is a run, which took the rows that follow the first After. Two copies of a folder
// that have both gone on count alike, and only this tells their rows apart.
type taker struct {
	Run   string `checkpoint:"Run"`
	After int64  `checkpoint:"After"`
}

// begin notes a run that starts when the job has taken some rows.
func (l *ledger) begin(run string, taken int64) {
	earlier := slices.DeleteFunc(slices.Clone(l.Takers), func(t taker) bool { return t.After == taken })
	l.Takers = append(earlier, taker{run, taken})
}

// advance counts n more rows as written.
func (l *ledger) advance(n int64) {
	l.Written += n
	for len(l.Takers) > 1 && l.Takers[1].After < l.Written {
		l.Takers = l.Takers[1:]
	}
}

// takerOf returns the run that took the last of a number of rows.
func (l *ledger) takerOf(rows int64) (run string) {
	for _, t := range l.Takers {
		if t.After < rows {
			run = t.Run
		}
	}
	return run
}

// record returns the record with which a writer says that a number of rows are written.
func (l *ledger) record(writer string, rows int64) record {
	r := record{Job: l.Job, Rows: rows, Taker: l.takerOf(rows), Writer: writer}
	text, _ := json.Marshal(r) // strings and numbers never fail
	r.text = string(text)
	return r
}

// place returns how many rows of the job have been written, by the record that a run finds at
// its start, when its checkpoint ends after a number of rows. It fails if to go on could
// lose or repeat any.
func (l *ledger) place(found record, end int64, forget string) (int64, error) {
	mine := l.Job != "" && found.Job == l.Job
	if !mine && found.Job != "" && found.Rows > 0 {
		return 0, fmt.Errorf("the destination has %d rows from another job of this name, which has or had another folder of checkpoints: "+
			"go on from that folder, or give this job another name. To start afresh, deal with those rows, and %s", found.Rows, forget)
	}
	if !mine {
		found = record{}
	}
	var fault string
	switch {
	case found.Rows < l.Written:
		fault = fmt.Sprintf("the destination has a record of %d rows, but %d were written, so it has lost the others or the record, or it is another destination", found.Rows, l.Written)
	case found.Rows > end:
		fault = fmt.Sprintf("the destination has %d rows, but the checkpoint knows of only %d, so it is not the job's newest", found.Rows, end)
	case found.Taker != l.takerOf(found.Rows):
		fault = "the destination has rows from another copy of the folder of checkpoints, which has gone on by itself"
	default:
		return found.Rows, nil
	}
	return 0, fmt.Errorf("%s: use a folder and a destination that belong together. To start afresh, remove the folder, deal with the rows, and %s", fault, forget)
}
