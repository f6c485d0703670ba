package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"unsafe"
)

// Decoder loads saved values. After an error it loads nothing, and every length
// is 0.
type Decoder struct {
	walk
	data      []byte
	layouts   []string
	words     []string
	evolution *Evolution
	adapters  map[adaptation]*plan

	sharing bool // see AppendShared
	shares  []reflect.Value

	sites []*site
	owned map[unsafe.Pointer]bool // the fresh targets that belong to the state being loaded
	taken map[unsafe.Pointer]bool // the fresh states of window functions that are in use
}

var errCutOff = errors.New("the saved value is cut off or damaged")

// Unmarshal loads data into *v, which is fresh from the constructor of the value
// that was saved. After an error, *v is unfit for use.
func Unmarshal(data []byte, v any) error { return new(Evolution).Unmarshal(data, v) }

// Unmarshal is the function of that name, with converters.
func (v *Evolution) Unmarshal(data []byte, into any) error {
	return v.Decode(data, func(d *Decoder) { Get(d, into) })
}

// Decode has load read all of data.
func (v *Evolution) Decode(data []byte, load func(*Decoder)) error {
	d := &Decoder{data: data, evolution: v}
	load(d)
	if len(d.data) > 0 {
		d.Fail(fmt.Errorf("%d bytes follow the saved value", len(d.data)))
	}
	return d.err
}

// Get loads into *v what Put saved.
func Get(d *Decoder, v any) {
	pointer := reflect.ValueOf(v)
	d.GetAt(pointer.Type().Elem(), pointer.UnsafePointer())
}

// GetAt is Get for the value of a type that lies at an address.
func (d *Decoder) GetAt(t reflect.Type, at unsafe.Pointer) {
	d.within(planFor(t), d.firstLayoutNumber(), func(p *plan) { p.load(d, at) })
}

// firstLayoutNumber is layoutNumber for the start of a value, where a sharedMark may stand.
func (d *Decoder) firstLayoutNumber() int {
	number := d.layoutNumber()
	if d.err == nil && d.layouts[number] == sharedMark.layout {
		d.sharing, number = true, d.layoutNumber()
	}
	return number
}

// layoutNumber loads what Encoder.announce saved.
func (d *Decoder) layoutNumber() int { return d.numberIn(&d.layouts) }

func (d *Decoder) word() string {
	number := d.numberIn(&d.words)
	if d.err != nil {
		return ""
	}
	return d.words[number]
}

// numberIn loads the number of a text, and adds the text to its list if it is new.
func (d *Decoder) numberIn(list *[]string) int {
	number := d.atMost(len(*list))
	if number == len(*list) {
		*list = append(*list, d.text())
	}
	return number
}

// adaptation is a layout, by its number, and the plan of a type that it is to be loaded into.
type adaptation struct {
	layout int
	into   *plan
}

// within calls load with the plan that reads the layout of a number into the type of p.
func (d *Decoder) within(p *plan, number int, load func(*plan)) {
	if d.err != nil {
		return
	}
	if d.layouts[number] == p.layout {
		d.layouts[number] = p.layout // the same text at the same address compares at once
	} else {
		p = d.adapter(adaptation{number, p})
	}
	if d.err == nil {
		outer := d.targets.open()
		load(p)
		d.targets.close(outer)
	}
}

func (d *Decoder) adapter(a adaptation) *plan {
	if d.adapters[a] == nil {
		adapter, err := d.evolution.planFor(d.layouts[a.layout], a.into)
		d.Fail(err)
		put(&d.adapters, a, adapter)
	}
	return d.adapters[a]
}

// Len loads what Encoder.Len saved. It is never more than the bytes that are
// left, so a damaged length causes no huge allocation.
func (d *Decoder) Len() int { return d.bounded(d.number(), 1) }

// Int loads what Encoder.Int saved.
func (d *Decoder) Int() int64 { return d.signed() }

// bounded returns n if that many items of a size can follow, and otherwise fails.
func (d *Decoder) bounded(n uint64, size int) int {
	if n > uint64(len(d.data)/size) {
		d.Fail(errCutOff)
		return 0
	}
	return int(n)
}

// atMost loads a number that cannot be larger than limit.
func (d *Decoder) atMost(limit int) int {
	n := d.number()
	if n > uint64(limit) {
		d.Fail(errCutOff)
		return 0
	}
	return int(n)
}

func (d *Decoder) number() uint64 {
	n, size := binary.Uvarint(d.data)
	if size <= 0 || d.err != nil {
		d.Fail(errCutOff)
		return 0
	}
	d.data = d.data[size:]
	return n
}

// take returns the next n bytes, or nil after an error.
func (d *Decoder) take(n int) []byte {
	if n > len(d.data) || d.err != nil {
		d.Fail(errCutOff)
		return nil
	}
	taken := d.data[:n:n]
	d.data = d.data[n:]
	return taken
}

func (d *Decoder) text() string { return string(d.take(d.Len())) }
