package codec

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// shape is a saved layout, parsed.
type shape struct {
	text      string
	form      form
	kind      reflect.Kind // of a scalar; Invalid for a sync.Once
	length    int          // of an array
	key, elem *shape
	names     []string // of a struct's fields
	fields    []*shape
	least     int // as in a plan
}

var kinds = func() map[string]reflect.Kind {
	all := map[string]reflect.Kind{"string": reflect.String, "once": reflect.Invalid}
	for kind := reflect.Bool; kind <= reflect.Complex128; kind++ {
		all[kind.String()] = kind
	}
	delete(all, "uintptr")
	return all
}()

// maxNesting bounds a layout, so that a damaged one cannot exhaust the stack.
const maxNesting = 1000

type layoutParser struct {
	rest  string
	outer []*shape
	bad   bool
}

func parseLayout(layout string) (*shape, error) {
	p := layoutParser{rest: layout}
	s := p.shape()
	if p.bad || p.rest != "" {
		return nil, fmt.Errorf("%w: it has the layout %.80q", errCutOff, layout)
	}
	return s, nil
}

func (p *layoutParser) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

// until returns the text before the first of some characters, or all that is left.
func (p *layoutParser) until(chars string) (text string) {
	end := strings.IndexAny(p.rest, chars)
	if end < 0 {
		end = len(p.rest)
	}
	text, p.rest = p.rest[:end], p.rest[end:]
	return text
}

func (p *layoutParser) number(limit int) int {
	n, err := strconv.Atoi(p.until(" }]"))
	if err != nil || n < 0 || n > limit {
		p.bad = true
		return 0
	}
	return n
}

func (p *layoutParser) shape() *shape {
	s, start := &shape{least: 1}, p.rest
	p.bad = p.bad || len(p.outer) == maxNesting
	if p.bad {
		return s
	}
	if p.skip("^") {
		levels := p.number(len(p.outer))
		p.bad = p.bad || levels == 0
		if p.bad {
			return s
		}
		return p.outer[len(p.outer)-levels]
	}
	p.outer = append(p.outer, s)
	p.parts(s)
	p.outer = p.outer[:len(p.outer)-1]
	s.text = start[:len(start)-len(p.rest)]
	return s
}

func (p *layoutParser) parts(s *shape) {
	switch {
	case p.skip("{"):
		s.form, s.least = formStruct, 0
		for !p.bad && !p.skip("}") {
			p.skip(" ")
			s.names = append(s.names, p.until(":"))
			p.bad = p.bad || !p.skip(":")
			part := p.shape()
			s.fields, s.least = append(s.fields, part), min(s.least+part.least, maxRoom)
		}
	case p.skip("[]"):
		s.form, s.elem = formSlice, p.shape()
	case p.skip("["):
		s.form, s.length = formArray, p.number(maxRoom)
		p.bad = p.bad || !p.skip("]")
		s.elem = p.shape()
		s.least = int(min(int64(s.length)*int64(s.elem.least), maxRoom))
	case p.skip("map["):
		s.form, s.key = formMap, p.shape()
		p.bad = p.bad || !p.skip("]")
		s.elem = p.shape()
	case p.skip("*"):
		s.form, s.elem = formPointer, p.shape()
	default:
		s.leaf(p.until(" }]"))
	}
}

func (s *shape) leaf(name string) {
	kind, scalar := kinds[name]
	s.form, s.kind = form(name), kind
	switch {
	case scalar && kind != reflect.Invalid:
		s.form, s.least = formScalar, planFor(scalarTypes[kind]).least
	case s.form == formCustom:
		s.least = 0
	}
}

var scalarTypes = func() map[reflect.Kind]reflect.Type {
	all := map[reflect.Kind]reflect.Type{}
	for _, v := range []any{
		false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0),
		float32(0), 0.0, complex64(0), 0i,
	} {
		all[reflect.TypeOf(v).Kind()] = reflect.TypeOf(v)
	}
	return all
}()
