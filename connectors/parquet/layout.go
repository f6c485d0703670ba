package parquet

import (
	"fmt"
	"reflect"
	"time"
	"unsafe"

	"github.com/braid/braid/connectors/parquet/internal/records"
	"github.com/braid/braid/internal/files/flat"
)

var (
	timeType   = reflect.TypeFor[time.Time]()
	floatType  = reflect.TypeFor[float64]()
	stringType = reflect.TypeFor[string]()
	errorType  = reflect.TypeFor[error]()
)

// member is the place of one column's value within a Go value. Most are fields, and
// are moved with no copy in between; see [member.field].
type member struct {
	name string
	typ  reflect.Type // without its pointers
	cell flat.Cell
	route
	at, width int // of a row: the column's place in it, and its length
}

// route leads from a Go value to a part of it.
type route struct {
	pointers []hop   // on the way
	offset   uintptr // from the target of the last, or from the value
}

// hop is a pointer on a route.
type hop struct {
	offset uintptr // from the target of the one before, or from the value
	target reflect.Type
}

// newTable returns the columns that package flat gives a T, or fails if one cannot
// be in a Parquet file.
func newTable(t reflect.Type, names flat.Naming) (*flat.Table, error) {
	table, err := flat.NewTable(t, "parquet", "parquet", names)
	if err != nil {
		return nil, err
	}
	if len(table.Fields) == 0 {
		return nil, fmt.Errorf("type %v has no exported fields", t)
	}
	for _, f := range table.Fields {
		if f.Cell == flat.Other {
			return nil, table.NoColumnHolds(f)
		}
	}
	return table, nil
}

// membersOf returns a member for each name, given the fields of t that they are from.
func membersOf(t reflect.Type, fields []flat.Field, names []string) (members []member) {
	for _, f := range fields {
		m := member{typ: flat.Pointee(f.Type), cell: f.Cell, route: routeTo(t, f.Path), width: 1}
		if basic := flat.BasicCell(m.typ); m.cell == flat.Marshaled && basic != flat.Other {
			m.cell = basic // a column has a type, so a number stays one
		}
		if m.cell == flat.Row {
			m.width = f.Width
		}
		for m.at = range m.width {
			m.name = names[len(members)]
			members = append(members, m)
		}
	}
	return members
}

// numberMembers lays out named numbers side by side, as in an event.Row.
func numberMembers(names []string) []member {
	members := make([]member, len(names))
	for i, name := range names {
		members[i] = member{name: name, typ: floatType, cell: flat.Float, route: route{offset: uintptr(i) * floatType.Size()}}
	}
	return members
}

// field returns the member as a field of the values themselves, if it is one.
func (m member) field() (f records.Field, ok bool) {
	switch {
	case m.cell == flat.Row || m.cell == flat.Marshaled || m.cell == flat.Error:
		return records.Field{}, false
	case len(m.pointers) == 0:
		return records.Field{Name: m.name, Type: m.typ, Offset: m.offset}, true
	case len(m.pointers) == 1 && m.pointers[0].target == m.typ:
		return records.Field{Name: m.name, Type: m.typ, Nullable: true, Offset: m.pointers[0].offset}, true
	}
	return records.Field{}, false
}

func routeTo(t reflect.Type, path []int) (r route) {
	for {
		switch {
		case t != flat.Pointee(t):
			t = t.Elem()
			r.pointers, r.offset = append(r.pointers, hop{r.offset, t}), 0
		case len(path) == 0:
			return r
		case t.Kind() == reflect.Struct:
			f := t.Field(path[0])
			t, path, r.offset = f.Type, path[1:], r.offset+f.Offset
		default:
			r.offset += uintptr(path[0]) * t.Elem().Size()
			t, path = t.Elem(), path[1:]
		}
	}
}

// find returns the part within record i, or nil if a pointer on the way is.
func (r route) find(src records.View, i int) unsafe.Pointer {
	at := unsafe.Pointer(records.Cell[byte](src, i, 0))
	for _, h := range r.pointers {
		if at = *(*unsafe.Pointer)(unsafe.Add(at, h.offset)); at == nil {
			return nil
		}
	}
	return unsafe.Add(at, r.offset)
}

// reach is find, but gives each nil pointer on the way a new target.
func (r route) reach(dst records.View, i int) unsafe.Pointer {
	at := unsafe.Pointer(records.Cell[byte](dst, i, 0))
	for _, h := range r.pointers {
		pointer := (*unsafe.Pointer)(unsafe.Add(at, h.offset))
		if *pointer == nil {
			*pointer = reflect.New(h.target).UnsafePointer()
		}
		at = *pointer
	}
	return unsafe.Add(at, r.offset)
}
