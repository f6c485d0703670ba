package structs

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/ahead"
	"github.com/braid/braid/internal/files/table"
)

// Read fills the value at into from r's row. It sets each field that it reads, whatever that held.
func (d *Decoder) Read(r *table.Reader, into unsafe.Pointer) error { return d.read(r, d.parts, into) }

var prepared = [...]ahead.Kind{double: ahead.Float, whole: ahead.Int, moment: ahead.Time}

func (d *Decoder) read(r *table.Reader, parts []part, base unsafe.Pointer) (err error) {
	for i := range parts {
		p := &parts[i]
		at := unsafe.Add(base, p.offset)
		// The values that are at hand are taken with no call.
		if p.kind == text {
			if s := r.PreparedText(&p.column); s != "" {
				*(*string)(at) = s
				continue
			}
		} else if p.kind <= moment {
			if n := r.PreparedNumber(&p.column, prepared[p.kind]); n != ahead.None && p.kind == moment {
				*(*time.Time)(at) = time.Unix(0, n).UTC()
				continue
			} else if n != ahead.None {
				*(*int64)(at) = n
				continue
			}
		}
		if p.optional && d.json && p.kind != pointer && !r.Has(&p.column) {
			p.zero(at) // with no error made, as many lines may lack the key
			continue
		}
		switch p.kind {
		case text:
			*(*string)(at), err = r.Text(&p.column)
		case double:
			*(*float64)(at), err = r.Float(&p.column)
		case whole:
			*(*int64)(at), err = r.Int(&p.column)
		case moment:
			*(*time.Time)(at), err = r.Time(&p.column)
		case single:
			*(*float32)(at), err = p.single(r)
		case signed, unsigned:
			err = p.integer(r, at)
		case boolean:
			*(*bool)(at), err = p.boolean(r)
		case pointer:
			if err := d.readPointer(r, p, (*unsafe.Pointer)(at)); err != nil {
				return err
			}
		default:
			err = d.readOther(r, p, at)
		}
		if err != nil {
			if err = d.excuse(r, p, at, err); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *part) zero(at unsafe.Pointer) { reflect.NewAt(p.typ, at).Elem().SetZero() }

// excuse returns the error for a cell that could not be read, or nil if it may be missing and is.
func (d *Decoder) excuse(r *table.Reader, p *part, at unsafe.Pointer, err error) error {
	switch {
	case !d.isMissing(r, p, true):
		return err
	case p.optional:
		p.zero(at)
		return nil
	case !r.Has(&p.column):
		return fmt.Errorf("%w; if lines may lack it, make the field a pointer or give its tag the option omitempty", err)
	}
	return r.BadCell(&p.column, fmt.Errorf("is no value, but a field of type %v needs one: make it a pointer, or give its tag the option omitempty", p.typ))
}

func (d *Decoder) readPointer(r *table.Reader, p *part, at *unsafe.Pointer) error {
	if *at = nil; d.isMissing(r, p, p.optional) {
		return nil
	}
	*at = reflect.New(p.typ).UnsafePointer()
	return d.read(r, p.parts, *at)
}

// isMissing reports whether the row has no value for a part, or for any behind a pointer.
// absent is the answer for a key that a JSON line lacks.
func (d *Decoder) isMissing(r *table.Reader, p *part, absent bool) bool {
	if p.kind == pointer {
		for i := range p.parts {
			if !d.isMissing(r, &p.parts[i], absent) {
				return false
			}
		}
		return true
	}
	if !r.Has(&p.column) {
		return absent && d.json
	}
	cell, s, _ := r.Cell(&p.column)
	switch p.kind {
	case text, failure, textValue, jsonValue:
		return s == "" && (!d.json || !cell.Quoted)
	case double, single:
		return s != "NaN" && r.IsMissing(s) // the sinks tell NaN from nil so
	}
	return r.IsMissing(s)
}

func (p *part) single(r *table.Reader) (float32, error) {
	v, err := r.Float(&p.column)
	narrow := float32(v)
	// Rounding twice can go wrong only if the first lands halfway between two float32s.
	// Those have no more than 25 bits.
	if err == nil && float64(narrow) != v && math.Float64bits(v)<<36 == 0 {
		_, s, _ := r.Cell(&p.column)
		s = strings.Replace(s, ",", ".", 1)
		if same, _ := strconv.ParseFloat(s, 64); same == v {
			once, _ := strconv.ParseFloat(s, 32)
			narrow = float32(once)
		}
	}
	if math.IsInf(float64(narrow), 0) && !math.IsInf(v, 0) {
		return 0, p.outOfRange(r)
	}
	return narrow, err
}

func (p *part) outOfRange(r *table.Reader) error {
	return r.BadCell(&p.column, fmt.Errorf("does not fit a field of type %v", p.typ))
}

func (p *part) integer(r *table.Reader, at unsafe.Pointer) error {
	n, err := r.Int(&p.column)
	spare := 64 - 8*p.typ.Size()
	switch {
	case err != nil && p.kind == unsigned && spare == 0:
		_, s, _ := r.Cell(&p.column)
		large, notLarge := strconv.ParseUint(s, 10, 64)
		if notLarge != nil {
			return err
		}
		n = int64(large)
	case err != nil:
		return err
	case p.kind == signed && n<<spare>>spare != n, p.kind == unsigned && (n < 0 || n>>(64-spare) != 0):
		return p.outOfRange(r)
	}
	switch spare {
	case 0:
		*(*int64)(at) = n
	case 32:
		*(*int32)(at) = int32(n)
	case 48:
		*(*int16)(at) = int16(n)
	default:
		*(*int8)(at) = int8(n)
	}
	return nil
}

var errBool = errors.New("is neither true nor false")

func (p *part) boolean(r *table.Reader) (bool, error) {
	_, s, err := r.Cell(&p.column)
	if err != nil || s == "true" || s == "false" {
		return s == "true", err
	}
	switch strings.ToLower(strings.TrimSpace(s)) {
	case "true", "t", "yes", "y", "1":
		return true, nil
	case "false", "f", "no", "n", "0":
		return false, nil
	}
	return false, r.BadCell(&p.column, errBool)
}

// readOther reads the kinds that depend on how their cell is written.
func (d *Decoder) readOther(r *table.Reader, p *part, at unsafe.Pointer) error {
	cell, s, err := r.Cell(&p.column)
	if err != nil {
		return err
	}
	switch p.kind {
	case duration:
		return p.duration(r, s, (*time.Duration)(at))
	case index:
		return p.index(r, s, (*event.Index)(at))
	case failure:
		if *(*error)(at) = nil; !d.isMissing(r, p, false) {
			*(*error)(at) = errors.New(strings.Clone(s))
		}
		return nil
	}
	v := reflect.NewAt(p.typ, at)
	v.Elem().SetZero() // or the value would share memory with that of the row before
	if p.kind == jsonValue {
		err = unmarshal(r.JSON(&p.column), v.Elem())
	} else if !d.json || cell.Quoted || s != "" {
		err = v.Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(s))
	}
	if err != nil {
		return r.BadCell(&p.column, fmt.Errorf("cannot be read as %v: %w", p.typ, err))
	}
	return nil
}

var errDuration = errors.New("is neither a whole number of nanoseconds nor a duration such as 1m30s")

func (p *part) duration(r *table.Reader, s string, to *time.Duration) (err error) {
	if strings.HasSuffix(s, "s") || strings.HasSuffix(s, "m") || strings.HasSuffix(s, "h") {
		*to, err = time.ParseDuration(s)
	} else {
		*(*int64)(to), err = r.Int(&p.column)
	}
	if err != nil {
		return r.BadCell(&p.column, errDuration)
	}
	return nil
}

// index reads a whole number or a time, as the sinks write one or the other.
func (p *part) index(r *table.Reader, s string, to *event.Index) (err error) {
	if strings.Trim(strings.TrimPrefix(s, "-"), "0123456789") == "" || r.IsMissing(s) {
		*(*int64)(to), err = r.Int(&p.column)
		return err
	}
	t, err := r.Time(&p.column)
	if err != nil {
		return err
	}
	if *to, err = event.FromTime(t); err != nil {
		return p.outOfRange(r)
	}
	return nil
}
