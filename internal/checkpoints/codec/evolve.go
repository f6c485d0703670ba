package codec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"
)

// Evolution loads values whose types have changed since they were saved. Fields may have
// been added, moved and widened; any other change needs a [Converter]. It is for one
// goroutine, and the zero value has no converters.
type Evolution struct {
	Converters []Converter
	// Applied lists the old layouts of the converters that the saving program had. What it saved
	// is no forerunner of those, even if its fields are among theirs.
	Applied []string
	// Adapted is set whenever a value is of another layout than its type now has.
	Adapted bool

	shapes   map[string]*shape
	adapters map[pairing]*plan
	trying   map[pairing]bool // the converters' types that are being tried, which ends a cycle
}

// Converter makes a value of one type from a saved one of another.
type Converter struct {
	Old, New reflect.Type
	Convert  func(from, to unsafe.Pointer) error
}

// Check reports why the converter could not be used.
func (c Converter) Check() error {
	if Layout(c.Old) == Layout(c.New) {
		return fmt.Errorf("a %v and a %v are saved alike, so a converted value would be converted again: give a field of the new one another name", c.Old, c.New)
	}
	return nil
}

// Layouts returns what [Evolution.Applied] is to be for the values that are saved now.
func (v *Evolution) Layouts() (layouts []string) {
	for _, c := range v.Converters {
		layouts = append(layouts, Layout(c.Old))
	}
	return layouts
}

type pairing struct {
	saved *shape
	now   *plan
}

// Fits returns a *Misfit unless values that were saved with a layout load into a type.
func (v *Evolution) Fits(layout string, t reflect.Type) error {
	_, err := v.planFor(layout, planFor(t))
	return err
}

// planFor returns the plan that loads a layout into the type of p.
func (v *Evolution) planFor(layout string, p *plan) (*plan, error) {
	if layout == p.layout {
		return p, nil
	}
	saved := v.shapes[layout]
	if saved == nil {
		parsed, err := parseLayout(layout)
		if err != nil {
			return nil, err
		}
		saved = parsed
		put(&v.shapes, layout, saved)
	}
	adapter, reasons := v.attempt(saved, p, v.adapt)
	if reasons != nil {
		return nil, misfitOf(p.typ, reasons)
	}
	v.Adapted = true
	return adapter, nil
}

// attempt calls adapt and, if that fails, forgets the adapters that it began.
func (v *Evolution) attempt(saved *shape, p *plan, adapt func(*shape, *plan) (*plan, []reason)) (*plan, []reason) {
	if known := v.adapters[pairing{saved, p}]; known != nil {
		return known, nil
	}
	before := maps.Clone(v.adapters)
	adapter, reasons := adapt(saved, p)
	if reasons != nil {
		v.adapters = before
	}
	return adapter, reasons
}

// adapt returns the plan that loads a shape into the type of p, or why there is none.
//
// A converter from exactly what was saved comes first, since the program says what those
// values mean. Then comes the type itself, and then a converter from what they evolve to.
func (v *Evolution) adapt(saved *shape, p *plan) (*plan, []reason) {
	if saved.text == p.layout || saved.text == "once" && p == oncePlan {
		return p, nil
	}
	if adapter := v.converting(saved, p, true); adapter != nil {
		return adapter, nil
	}
	adapter, reasons := v.attempt(saved, p, v.evolve)
	if reasons == nil {
		return adapter, nil
	}
	if adapter := v.converting(saved, p, false); adapter != nil {
		return adapter, nil
	}
	return nil, reasons
}

// converting returns an adapter that ends with a converter to the type of p, or nil.
func (v *Evolution) converting(saved *shape, p *plan, exactly bool) *plan {
	here := pairing{saved, p}
	if known := v.adapters[here]; known != nil || v.trying[here] {
		return known
	}
	put(&v.trying, here, true)
	defer delete(v.trying, here)
	for _, c := range v.Converters {
		if c.New != p.typ {
			continue
		}
		old := planFor(c.Old)
		switch {
		case saved.text == old.layout:
		case exactly || slices.Contains(v.Applied, old.layout):
			old = v.converting(saved, old, true)
		default:
			old, _ = v.attempt(saved, old, v.adapt)
		}
		if old != nil {
			adapter := &plan{typ: p.typ, form: formConverted, least: saved.least, elem: old, convert: c.Convert}
			adapter.load = func(d *Decoder, at unsafe.Pointer) {
				adapter.converted(d, at, func(from unsafe.Pointer) { old.load(d, from) })
			}
			put(&v.adapters, here, adapter)
			return adapter
		}
	}
	return nil
}

// converted has load fill a value of the old type, and converts that.
func (p *plan) converted(d *Decoder, at unsafe.Pointer, load func(unsafe.Pointer)) {
	old := reflect.New(p.elem.typ).UnsafePointer()
	load(old)
	if d.err != nil {
		return
	}
	fresh := addressable(p.at(at)).UnsafePointer()
	if err := p.convert(old, at); err != nil {
		d.Fail(fmt.Errorf("converting a %v to a %v: %w", p.elem.typ, p.typ, err))
	}
	planFor(p.typ).keepSettings(at, fresh)
}

// keepSettings gives the fields that are left out of a converted value what they have in the fresh
// one, unless the converter has set them.
func (p *plan) keepSettings(at, fresh unsafe.Pointer) {
	if p.form == formPointer && *(*unsafe.Pointer)(at) != nil && *(*unsafe.Pointer)(fresh) != nil && p.elem.form == formStruct {
		p, at, fresh = p.elem, *(*unsafe.Pointer)(at), *(*unsafe.Pointer)(fresh)
	}
	if p.form != formStruct || at == fresh {
		return
	}
	for _, f := range p.skipped {
		if f.isEmpty(at) {
			reflect.NewAt(f.typ, f.in(at)).Elem().Set(reflect.NewAt(f.typ, f.in(fresh)).Elem())
		}
	}
	for _, f := range p.fields {
		if f.plan.form == formStruct {
			f.plan.keepSettings(f.in(at), f.in(fresh))
		}
	}
}

// evolve is adapt for a type that is of the same form as what was saved.
func (v *Evolution) evolve(saved *shape, p *plan) (*plan, []reason) {
	differs := []reason{{text: fmt.Sprintf("it was saved as %.80s, and is now %.80s", saved.text, p.layout)}}
	if saved.form != p.form || saved.form == formArray && saved.length != p.typ.Len() || p == oncePlan {
		return nil, differs
	}
	a := &plan{typ: p.typ, form: p.form, layout: p.layout, least: saved.least, own: p.own, locked: p.locked, named: p.named, skipped: p.skipped}
	put(&v.adapters, pairing{saved, p}, a) // for a type that holds itself
	if p.form == formScalar {
		if !a.widen(saved.kind) {
			return nil, differs
		}
		return a, nil
	}
	if p.form == formStruct {
		return a, v.evolveFields(a, saved, p)
	}
	if saved.elem == nil {
		return nil, differs
	}
	elem, reasons := v.adapt(saved.elem, p.elem)
	if reasons != nil {
		return nil, reasons
	}
	switch p.form {
	case formArray:
		a.array(elem)
		a.flat, a.raw, a.least = false, 0, saved.least
	case formSlice:
		a.slice(elem)
	case formPointer:
		a.pointer(elem)
	default:
		key, reasons := v.adapt(saved.key, p.key)
		if reasons != nil {
			return nil, reasons
		}
		a.mapping(key, elem)
	}
	return a, nil
}

// evolveFields gives a struct's adapter the saved fields. The others stay as they were constructed.
func (v *Evolution) evolveFields(a *plan, saved *shape, p *plan) (reasons []reason) {
	a.load = a.loadFields
	for i, name := range saved.names {
		j := slices.IndexFunc(p.fields, func(f field) bool { return f.name == name })
		if j < 0 {
			reasons = append(reasons, reason{text: "is gone"}.behind(p.typ, "field "+name+" "))
			continue
		}
		f := p.fields[j]
		var why []reason
		f.plan, why = v.adapt(saved.fields[i], f.plan)
		for _, r := range why {
			reasons = append(reasons, r.behind(p.typ, "field "+name+": "))
		}
		a.fields = append(a.fields, f)
	}
	return reasons
}

// widen makes p load a number of another kind, and reports whether it can hold all of those.
func (p *plan) widen(kind reflect.Kind) bool {
	from := scalarTypes[kind]
	if from == nil || !holdsAll(p.typ, from) {
		return false
	}
	saved := planFor(from)
	p.flat = true
	p.load = func(d *Decoder, at unsafe.Pointer) {
		number := reflect.New(from)
		saved.load(d, number.UnsafePointer())
		wider := number.Elem().Convert(p.typ)
		if wider.CanInt() && number.Elem().CanInt() && wider.Int() != number.Elem().Int() {
			d.Fail(errors.New("a saved number is too large for this machine's int"))
		}
		p.at(at).Set(wider)
	}
	return true
}

func holdsAll(to, from reflect.Type) bool {
	// An int counts as 64 bits, since another machine may have saved it.
	bits := func(v reflect.Value) int {
		return cmp.Or(map[reflect.Kind]int{reflect.Int: 64, reflect.Uint: 64}[v.Kind()], int(v.Type().Size())*8)
	}
	a, b := reflect.Zero(from), reflect.Zero(to)
	switch {
	case a.CanInt() && b.CanInt(), a.CanUint() && b.CanUint(), a.CanFloat() && b.CanFloat(), a.CanComplex() && b.CanComplex():
		return bits(b) >= bits(a) && (b.Kind() != reflect.Uint || int(to.Size())*8 >= bits(a))
	case a.CanUint() && b.CanInt(), (a.CanInt() || a.CanUint()) && b.CanFloat():
		return int(to.Size())*8 > bits(a)
	}
	return false
}
