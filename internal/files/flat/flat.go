// Package flat lays a value out as named columns: its numbers for a table of
// features, with [Of], or its fields for a CSV, JSON Lines or Parquet file, with
// a [Table].
package flat

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/braid/braid/event"
)

// Layout turns a T into columns.
type Layout[T any] struct {
	// Names has one entry for each column.
	Names  []string
	leaves *leaves
}

// leaves is the numbers within a type.
type leaves struct {
	names []string
	paths [][]int // the fields and elements that lead to each column
}

// Of returns the layout of a T called name. If T is a row, columns are the
// names of its cells. The layout is not nil even if there is an error.
func Of[T any](name string, columns []string) (*Layout[T], error) {
	l, err := leavesOf(reflect.TypeFor[T](), name, columns)
	return &Layout[T]{l.names, l}, err
}

func leavesOf(t reflect.Type, name string, columns []string) (*leaves, error) {
	l := new(leaves)
	if t == reflect.TypeFor[event.Row]() {
		for _, column := range columns {
			l.names = append(l.names, name+"_"+column)
		}
	} else if err := l.add(t, name, nil); err != nil {
		return l, err
	}
	if len(l.names) == 0 {
		return l, fmt.Errorf("the output, of type %v, has no named columns", t)
	}
	return l, nil
}

func (l *leaves) add(t reflect.Type, name string, path []int) error {
	path = slices.Clip(path)
	switch zero := reflect.Zero(t); {
	case zero.CanFloat(), zero.CanInt(), zero.CanUint(), t.Kind() == reflect.Bool:
		l.names, l.paths = append(l.names, name), append(l.paths, path)
	case t.Kind() == reflect.Array:
		for i := range t.Len() {
			if err := l.add(t.Elem(), name+"_"+strconv.Itoa(i), append(path, i)); err != nil {
				return err
			}
		}
	case t.Kind() == reflect.Struct:
		before := len(l.names)
		for f := range t.Fields() {
			if !f.IsExported() {
				continue
			}
			if err := l.add(f.Type, name+"_"+snakeCase(f.Name), append(path, f.Index...)); err != nil {
				return err
			}
		}
		if len(l.names) == before {
			return fmt.Errorf("column %s has type %v, which has no exported numbers", name, t)
		}
	default:
		return fmt.Errorf("column %s has type %v, which is not a number", name, t)
	}
	return nil
}

// Append appends one cell to row for each column of v. The cells that a short
// row lacks are NaN.
func (l *Layout[T]) Append(row event.Row, v *T) event.Row { return l.leaves.append(row, v) }

// append is Append for a pointer to the value.
func (l *leaves) append(row event.Row, v any) event.Row {
	switch v := v.(type) {
	case *float64:
		return append(row, *v)
	case *event.Row:
		row = append(row, (*v)[:min(len(*v), len(l.names))]...)
		for range len(l.names) - len(*v) {
			row = append(row, math.NaN())
		}
		return row
	}
	whole := reflect.ValueOf(v).Elem()
	for _, path := range l.paths {
		part := whole
		for _, i := range path {
			if part.Kind() == reflect.Struct {
				part = part.Field(i)
			} else {
				part = part.Index(i)
			}
		}
		row = append(row, number(part))
	}
	return row
}

func number(v reflect.Value) float64 {
	switch {
	case v.CanFloat():
		return v.Float()
	case v.CanInt():
		return float64(v.Int())
	case v.CanUint():
		return float64(v.Uint())
	case v.Bool():
		return 1
	}
	return 0
}

// snakeCase turns PlusDI into plus_di, and MACDLine into macd_line.
func snakeCase(name string) string {
	var b strings.Builder
	r := []rune(name)
	for i, c := range r {
		if i > 0 && unicode.IsUpper(c) && r[i-1] != '_' &&
			(!unicode.IsUpper(r[i-1]) || i+1 < len(r) && unicode.IsLower(r[i+1])) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(c))
	}
	return b.String()
}
