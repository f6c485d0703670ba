package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unsafe"
)

// Decoder loads saved values. After an error it loads nothing, and every length
// is 0.
type Decoder struct {
	walk
	data    []byte
	layouts []string
	words   []string
	earlier bool // the value being loaded was saved without its added fields

	sites []*site
	owned map[unsafe.Pointer]bool // the fresh targets that belong to the state being loaded
	taken map[unsafe.Pointer]bool // the fresh states of window functions that are in use
}

var errCutOff = errors.New("the saved value is cut off or damaged")

// Unmarshal loads data into *v, which is fresh from the constructor of the value
// that was saved. After an error, *v is unfit for use.
func Unmarshal(data []byte, v any) error { return decode(data, func(d *Decoder) { Get(d, v) }) }

func decode(data []byte, load func(*Decoder)) error {
	d := &Decoder{data: data}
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
	p := planFor(t)
	d.within(p, d.layoutNumber(), func() { p.load(d, at) })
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

// within calls load for a value that was saved with the layout of a number, if that fits p.
func (d *Decoder) within(p *plan, number int, load func()) {
	if d.err != nil {
		return
	}
	saved := d.layouts[number]
	if !Fits(saved, p.layout) {
		d.Fail(layoutError(p.typ, saved, p.layout))
		return
	}
	outer, wasEarlier := d.targets.open(), d.earlier
	d.earlier = saved != p.layout
	if !d.earlier {
		d.layouts[number] = p.layout // the same text at the same address compares at once
	}
	load()
	d.targets.close(outer)
	d.earlier = wasEarlier
}

// layoutError shows two layouts from the field at which they part.
func layoutError(t reflect.Type, saved, now string) error {
	same := 0
	for same < min(len(saved), len(now)) && saved[same] == now[same] {
		same++
	}
	from := strings.LastIndexAny(now[:same], " {") + 1
	return fmt.Errorf("the type %v has changed: the saved one has %.80q where it has %.80q", t, saved[from:], now[from:])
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
