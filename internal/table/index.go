package table

import (
	"fmt"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/stamp"
)

// index reads the index of each row.
type index struct {
	chosen  bool
	columns []Column // none, one, or a date and a time of day
	parser  *stamp.Parser
	checked bool // the kind has been held against the column's name
	rows    event.Index
}

// Kind returns the kind of the indexes, once [Reader.Index] has given one.
func (r *Reader) Kind() event.Kind {
	if r.index.chosen && r.index.columns == nil {
		return event.Positional
	}
	return r.index.parser.Kind()
}

// Index returns the row's index. Call it once for each row, after the cells.
func (r *Reader) Index() (event.Index, error) {
	x := &r.index
	if !x.chosen {
		if err := r.chooseIndex(); err != nil {
			return 0, err
		}
	}
	if x.columns == nil {
		if r.config.JSON && !r.config.NoIndex {
			if at := slices.IndexFunc(r.row.keys, isTimeKey); at >= 0 && !slices.Contains(r.config.Want, r.row.keys[at]) {
				return 0, fmt.Errorf("the field %s appears here, but the opening lines had no time: give the option source.Where, source.IndexColumn or source.NoIndex", quote(r.row.keys[at]))
			}
		}
		x.rows++
		return x.rows - 1, nil
	}
	first, err := r.format.cell(&r.row, &x.columns[0])
	if err != nil {
		return 0, err
	}
	var second cell
	var i event.Index
	if len(x.columns) == 1 {
		i, err = x.parser.Parse(first.text)
	} else if second, err = r.format.cell(&r.row, &x.columns[1]); err != nil {
		return 0, err
	} else {
		i, err = x.parser.ParseTwo(first.text, second.text)
	}
	if err == nil && !x.checked {
		if x.checked = true; r.Kind() == event.Ticks && !r.config.Stamp.Ticks && fold(x.columns[0].Name) == "date" {
			err = errNotDate
		}
	}
	if err == nil {
		return i, nil
	}

	if r.settleOrder(x.parser, &x.columns[0], err) {
		return r.Index()
	}
	return 0, r.timeError(&x.columns[0], first.text+" "+second.text, err)
}

const errNotDate = stamp.Doubt("is a number that could stand for a date in several ways: give the option source.TimeLayout, source.EpochUnit, source.SerialDates or source.Ticks")

func isTimeKey(key string) bool {
	return key == "time" || key == "timestamp" || key == "ts" || key == "date"
}

func (r *Reader) chooseIndex() error {
	x := &r.index
	if x.chosen {
		return nil
	}
	for _, name := range r.config.Index {
		x.columns = append(x.columns, Column{Name: name})
	}
	if x.columns == nil && !r.config.NoIndex {
		found, err := r.findIndex()
		if err != nil {
			return err
		}
		x.columns = found
	}
	// The sinks call their index tick so that no number of digits makes it a time.
	if c := r.config.Stamp; len(x.columns) == 1 && fold(x.columns[0].Name) == "tick" && !c.SaysTimes() {
		c.Ticks = true
		x.parser = stamp.New(c)
	}
	x.chosen = true
	return nil
}

// identity is equal for two names that lead to one column.
type identity struct {
	name string
	at   int
}

func (r *Reader) identify(c Column) identity {
	if !r.config.JSON && r.Has(&c) {
		return identity{at: c.at + 1}
	}
	return identity{name: c.Name}
}
