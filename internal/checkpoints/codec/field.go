package codec

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unsafe"
)

// field is a field of a struct, under its saved name. One that is left out has no plan.
type field struct {
	name   string
	option option
	offset uintptr
	typ    reflect.Type
	plan   *plan
}

// option is what follows the name in a field's tag. The package's comment has their
// meanings.
type option string

const (
	scratch   option = "scratch"
	userState option = "state"
	keyed     option = "keys"
	inPlace   option = "inplace"
)

func (f field) in(parent unsafe.Pointer) unsafe.Pointer { return unsafe.Add(parent, f.offset) }

// fieldsOf returns the fields that are saved, in the order of their names, and those
// that a tag leaves out. Locks are in neither.
func fieldsOf(t reflect.Type) (saved, skipped []field) {
	for f := range t.Fields() {
		name, after, _ := strings.Cut(f.Tag.Get("checkpoint"), ",")
		next := field{name: cmp.Or(name, f.Name), option: option(after), offset: f.Offset, typ: f.Type}
		holdsData := f.Type == onceType || f.Type == reflect.TypeFor[sync.Map]()
		switch {
		case name == "-" && f.Type.PkgPath() != "sync" && f.Type.Size() > 0:
			next.name = f.Name
			skipped = append(skipped, next)
		case name == "-" || next.name == "_" || f.Type.PkgPath() == "sync" && !holdsData:
		default:
			saved = append(saved, next)
		}
	}
	slices.SortStableFunc(saved, func(a, b field) int { return cmp.Compare(a.name, b.name) })
	return saved, skipped
}

// structure plans a struct.
func (p *plan) structure(begun planner) {
	p.fields, p.skipped = fieldsOf(p.typ)
	least, contiguous, flat := 0, true, len(p.skipped) == 0
	for i := range p.fields {
		f := &p.fields[i]
		switch {
		case f.typ == onceType:
			f.plan = oncePlan
		case f.option == inPlace:
			f.plan = &plan{typ: f.typ, form: formPointer, least: 1, own: true}
			f.plan.pointer(begun.plan(f.typ.Elem()))
		default:
			f.plan = begun.plan(f.typ)
		}
		contiguous = contiguous && f.plan.raw > 0 && f.offset == uintptr(least)
		flat = flat && f.plan.flat
		p.named = p.named || f.plan.named
		least += f.plan.least
	}
	p.least, p.flat = least, flat
	if contiguous && least > 0 && uintptr(least) == p.typ.Size() {
		p.asInMemory(least)
		return
	}
	p.save, p.load = p.saveFields, p.loadFields
}

func (p *plan) saveFields(e *Encoder, at unsafe.Pointer) {
	for i := range p.fields {
		f := &p.fields[i]
		switch {
		case f.plan.raw == 8: // most fields of most states, and worth the call it saves
			word := (*[8]byte)(unsafe.Add(at, f.offset))
			e.buf = append(e.buf, word[:]...)
		case f.plan == oncePlan && p.losesSomething(at):
			e.flag(false) // it may have made what is left out, and must then make it again
		case e.err == nil:
			f.plan.save(e, unsafe.Add(at, f.offset))
			if e.err != nil && !p.own && e.depth < maxShown {
				e.err = fmt.Errorf("field %s: %w", f.name, e.err)
			}
		}
	}
}

// losesSomething reports whether a field that is left out holds a value.
func (p *plan) losesSomething(at unsafe.Pointer) bool {
	return slices.ContainsFunc(p.skipped, func(f field) bool { return !f.isEmpty(at) })
}

// isEmpty reports whether the field is zero, or a slice with no elements.
func (f field) isEmpty(parent unsafe.Pointer) bool {
	v := reflect.NewAt(f.typ, f.in(parent)).Elem()
	return v.IsZero() || v.Kind() == reflect.Slice && v.Len() == 0
}

func (p *plan) loadFields(d *Decoder, at unsafe.Pointer) {
	for i := range p.fields {
		f := &p.fields[i]
		f.plan.load(d, f.in(at))
	}
}

// module is the path of braid's module, with a slash.
var module = strings.TrimSuffix(reflect.TypeFor[field]().PkgPath(), "internal/checkpoints/codec")

// ownFolders hold the packages whose structs are saved as a part of braid's own states.
var ownFolders = []string{
	"stage", "operators", "source", "sink", "window",
	"internal/functions", "internal/base", "internal/keyed",
	"connectors/natsjs", "connectors/parquet", "connectors/websocket",
}

// isOwn reports whether t is a private struct of braid's. Each state has its own,
// made by a constructor, so it is loaded where it lies and what it holds is data.
// That is not so for one that holds a user's state, nor for a plain record, such as
// a pair, which a user may keep in a state.
func isOwn(t reflect.Type) bool {
	path, inModule := strings.CutPrefix(t.PkgPath(), module)
	inFolder := func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") }
	if t.Kind() != reflect.Struct || !inModule || strings.HasSuffix(path, "_test") || !slices.ContainsFunc(ownFolders, inFolder) {
		return false
	}
	private := strings.IndexFunc(t.Name(), unicode.IsUpper) != 0 || strings.Contains(path, "internal/")
	for f := range t.Fields() {
		if strings.HasSuffix(f.Tag.Get("checkpoint"), ","+string(userState)) {
			return false
		}
		private = private || !f.IsExported()
	}
	return private
}

// Unnamed lists the saved fields of braid's structs, among the types used so far, that have no
// name in a tag. To rename such a field would change a format.
func Unnamed() (fields []string) {
	for t := range plans.Range {
		t := t.(reflect.Type)
		path, inModule := strings.CutPrefix(t.PkgPath(), module)
		if planFor(t).form != formStruct || !inModule || strings.HasSuffix(path, "_test") || strings.Contains(path, "harness") {
			continue
		}
		name, _, _ := strings.Cut(t.Name(), "[")
		for _, saved := range planFor(t).fields {
			f, byItsOwnName := t.FieldByName(saved.name)
			public := f.IsExported() && !strings.Contains(path, "internal") && unicode.IsUpper([]rune(name)[0])
			if byItsOwnName && len(f.Index) == 1 && !public && !strings.HasPrefix(f.Tag.Get("checkpoint"), saved.name) {
				fields = append(fields, path+" "+name+" "+f.Name)
			}
		}
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}
