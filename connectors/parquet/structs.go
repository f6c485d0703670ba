package parquet

import (
	"errors"
	"reflect"
	"slices"

	"github.com/braid/braid/connectors/parquet/internal/decode"
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/flat"
)

// layouts are the ways in which a source's values may be spread over a file's columns.
type layouts struct {
	// usual is as [Write] has it, or nil if the values cannot be read so.
	usual []member
	// byFields, if not nil, flattens also a struct that has a text of its own. Stored
	// files have such columns, and stored checkpoints their names.
	byFields []member
}

// layoutsOf returns those of type t. rowNames names the cells of the rows within it.
func layoutsOf(t reflect.Type, rowNames []string) (layouts, error) {
	usual, err := usualMembers(t, rowNames)
	l := layouts{usual, membersByFields(t)}
	if l.byFields != nil {
		return l, nil
	}
	return l, err
}

func usualMembers(t reflect.Type, rowNames []string) ([]member, error) {
	table, err := newTable(t, flat.Naming{NoIndex: true})
	if err != nil {
		return nil, err
	}
	// Settle's complaints are of names that could not be written. Two fields may well
	// read one column.
	_, _ = table.Settle(event.Positional, rowNames, reflect.Value{})
	if table.Provisional {
		return nil, errors.New("the values hold an event.Row: name its columns with source.Columns")
	}
	members := membersOf(t, table.Fields, flat.Names(table.Fields, rowNames))
	for _, m := range members {
		if err := m.checkReadable(); err != nil {
			return nil, err
		}
	}
	return members, nil
}

// membersByFields returns nil unless t is made of structs, without pointers to them,
// and of what has a column of its own type.
func membersByFields(t reflect.Type) []member {
	fields, err := flat.Fields(t, "parquet", func(t reflect.Type) bool { return t.Kind() != reflect.Struct || t == timeType })
	if err != nil {
		return nil
	}
	for _, f := range fields {
		if typ := flat.Pointee(f.Type); flat.BasicCell(typ) == flat.Other && typ != timeType && typ != errorType {
			return nil
		}
	}
	return membersOf(t, fields, flat.Names(fields, nil))
}

// preferred returns the layout that is tried first.
func (l layouts) preferred() []member {
	if l.byFields != nil {
		return l.byFields
	}
	return l.usual
}

// in returns the layout that a file has.
func (l layouts) in(file *decode.File) []member {
	if l.byFields == nil || l.usual == nil {
		return l.preferred()
	}
	lacks := func(m member) bool {
		_, err := file.Column(m.name, 0)
		return err != nil
	}
	if slices.ContainsFunc(l.byFields, lacks) {
		return l.usual
	}
	return l.byFields
}
