package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"
	"unsafe"
)

// Decoder loads saved values. After an error it loads nothing, and every length
// is 0.
type Decoder struct {
	walk
	data    []byte
	layouts []string
	earlier bool // the value being loaded was saved without its added fields
	zones   map[string]*time.Location
}

var errCutOff = errors.New("the saved value is cut off or damaged")

// Unmarshal loads data into *v, which is fresh from the constructor of the value
// that was saved. After an error, *v is unfit for use.
func Unmarshal[T any](data []byte, v *T) error {
	d := Decoder{data: data}
	Get(&d, v)
	if len(d.data) > 0 {
		d.Fail(fmt.Errorf("%d bytes follow the saved value", len(d.data)))
	}
	return d.err
}

// Get loads into *v what Put saved.
func Get[T any](d *Decoder, v *T) { d.get(reflect.TypeFor[T](), unsafe.Pointer(v)) }

func (d *Decoder) get(t reflect.Type, at unsafe.Pointer) {
	p := planFor(t)
	number := d.number()
	if number == uint64(len(d.layouts)) {
		d.layouts = append(d.layouts, d.text())
	}
	if number >= uint64(len(d.layouts)) {
		d.Fail(errCutOff)
	}
	if d.err != nil {
		return
	}
	saved := d.layouts[number]
	if !Fits(saved, p.layout) {
		d.Fail(layoutError(t, saved, p.layout))
		return
	}
	outer, wasEarlier := d.targets.open(), d.earlier
	d.earlier = saved != p.layout
	if !d.earlier {
		d.layouts[number] = p.layout // the same text at the same address compares at once
	}
	p.load(d, at)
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

// bounded returns n if that many items of a size can follow, and otherwise fails.
func (d *Decoder) bounded(n uint64, size int) int {
	if n > uint64(len(d.data)/size) {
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
