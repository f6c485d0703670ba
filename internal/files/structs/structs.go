// Package structs reads a row into the fields of a struct. The fields are named by
// the rule of package flat, so what a sink wrote reads back.
package structs

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/braid/braid/internal/files/flat"
	"github.com/braid/braid/internal/files/syntax"
)

// Decoder reads the rows of one source into values of one type.
type Decoder struct {
	json  bool
	tag   string
	names []string
	parts []part
}

// part is a field that one cell fills, or a pointer to some.
type part struct {
	kind   kind
	offset uintptr
	typ    reflect.Type // of the field, or of what the pointer leads to
	// optional says that a missing value gives the zero value, and is no fault.
	optional bool
	column   syntax.Column
	parts    []part // behind the pointer
}

// New returns the decoder for values of type t, or says which field no cell can fill.
func New(t reflect.Type, json bool) (*Decoder, error) {
	d := &Decoder{json: json, tag: "csv"}
	if json {
		d.tag = "json"
	}
	fields, err := flat.Fields(t, d.tag, func(t reflect.Type) bool { return d.isOneCell(flat.Pointee(t)) })
	if err != nil {
		return d, err
	}
	if len(fields) == 0 {
		return d, fmt.Errorf("type %v has no field to read", t)
	}
	for i := range fields {
		fields[i].Cell = flat.Other // so that each has one name
	}
	d.names = flat.Names(fields, nil)
	seen, alike := map[string]bool{}, map[string]int{}
	for _, name := range d.names {
		if seen[name] {
			return d, fmt.Errorf("two fields of %v are named %q: rename one with a tag such as `%s:\"other\"`", t, name, d.tag)
		}
		seen[name] = true
		alike[syntax.Fold(name)]++
	}
	for i, f := range fields {
		if err := d.add(t, f, syntax.Key{Name: d.names[i], Exact: alike[syntax.Fold(d.names[i])] > 1}); err != nil {
			return d, err
		}
	}
	return d, nil
}

// Names lists the columns that are read.
func (d *Decoder) Names() []string { return d.names }

// add makes the part for a field of t, and those for the pointers on the way to it.
func (d *Decoder) add(t reflect.Type, f flat.Field, name syntax.Key) error {
	leaf := part{kind: d.kindOf(flat.Pointee(f.Type)), column: syntax.Column{Name: name.Name}}
	if leaf.kind == unsupported {
		return fmt.Errorf("no cell can fill the field %q, of type %v: skip it with the tag `%s:\"-\"`, or give the type an UnmarshalText method",
			f.Name, f.Type, d.tag)
	}
	if leaf.kind == index && f.IsSpan {
		leaf.kind = signed
	}
	parts := &d.parts
	var nested []syntax.Key
	for depth := 0; ; depth++ {
		for ; t.Kind() == reflect.Pointer; t = t.Elem() {
			if n := len(*parts); n == 0 || (*parts)[n-1].kind != pointer || (*parts)[n-1].offset != leaf.offset {
				*parts = append(*parts, part{kind: pointer, offset: leaf.offset, typ: t.Elem(), optional: depth > 0})
			}
			parts, leaf.offset = &(*parts)[len(*parts)-1].parts, 0
		}
		if depth == len(f.Path) {
			break
		}
		at := f.Path[depth]
		if t.Kind() == reflect.Array {
			t = t.Elem()
			leaf.offset += uintptr(at) * t.Size()
			nested = append(nested, syntax.Key{Name: strconv.Itoa(at)})
			continue
		}
		member := t.Field(at)
		tag := strings.Split(member.Tag.Get(d.tag), ",")
		leaf.optional = leaf.optional || slices.Contains(tag[1:], "omitempty") || slices.Contains(tag[1:], "omitzero")
		if !member.Anonymous || tag[0] != "" || depth == len(f.Path)-1 {
			nested = append(nested, d.keyOf(t, member))
		}
		t = member.Type
		leaf.offset += member.Offset
	}
	leaf.typ = t
	leaf.optional = leaf.optional || canBeNil(t)
	switch {
	case !d.json:
	case len(f.Path) == 0 && leaf.kind == jsonValue && t.Kind() == reflect.Struct:
		leaf.column.Name = "" // the struct decodes the whole line itself
	case len(nested) > 1:
		leaf.column.Route = &syntax.Route{Nested: nested, Flat: name}
	case !strings.Contains(name.Name, "."): // which is a path
		leaf.column.Route = &syntax.Route{Flat: name}
	}
	*parts = append(*parts, leaf)
	return nil
}

// keyOf returns the key of a member of t, in an object that stands for t.
func (d *Decoder) keyOf(t reflect.Type, member reflect.StructField) syntax.Key {
	nameOf := func(f reflect.StructField) string {
		if name, _, _ := strings.Cut(f.Tag.Get(d.tag), ","); name != "" {
			return name
		}
		return f.Name
	}
	key := syntax.Key{Name: nameOf(member)}
	for other := range t.Fields() {
		if other.IsExported() && other.Name != member.Name && syntax.Fold(nameOf(other)) == syntax.Fold(key.Name) {
			key.Exact = true
		}
	}
	return key
}

func canBeNil(t reflect.Type) bool {
	return t.Kind() == reflect.Slice || t.Kind() == reflect.Map || t.Kind() == reflect.Interface
}
