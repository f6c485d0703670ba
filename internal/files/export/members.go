package export

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/braid/braid/internal/files/flat"
)

// member is a field of a struct that encoding/json writes. Its Index leads through
// the structs that embed it.
type member struct {
	reflect.StructField
	key     string
	tagged  bool     // the key is from a tag
	options []string // of the tag
}

var knownMembers sync.Map // from reflect.Type

// membersOf lists the members of a struct, by the rules of [encoding/json.Marshal].
func membersOf(t reflect.Type) []member {
	if known, ok := knownMembers.Load(t); ok {
		return known.([]member)
	}
	all := candidates(t, nil, []reflect.Type{t})
	var members []member
	for i, m := range all {
		hides := func(other member) bool { return other.key == m.key && !m.beats(other) }
		if !slices.ContainsFunc(all[:i], hides) && !slices.ContainsFunc(all[i+1:], hides) {
			members = append(members, m)
		}
	}
	knownMembers.Store(t, members)
	return members
}

// beats reports whether m is written in place of another member with its key.
func (m member) beats(other member) bool {
	if len(m.Index) != len(other.Index) {
		return len(m.Index) < len(other.Index)
	}
	return m.tagged && !other.tagged
}

// candidates lists the fields of t, and in place of an embedded struct its own. t lies
// at path, within the structs that are listed.
func candidates(t reflect.Type, path []int, within []reflect.Type) (all []member) {
	for f := range t.Fields() {
		tag := f.Tag.Get("json")
		embedded := flat.Pointee(f.Type)
		embeds := f.Anonymous && embedded.Kind() == reflect.Struct
		if tag == "-" || !f.IsExported() && !embeds {
			continue
		}
		f.Index = slices.Concat(path, f.Index)
		parts := strings.Split(tag, ",")
		switch {
		case isKey(parts[0]):
			all = append(all, member{f, parts[0], true, parts[1:]})
		case !embeds:
			all = append(all, member{f, f.Name, false, parts[1:]})
		case !slices.Contains(within, embedded):
			all = append(all, candidates(embedded, f.Index, append(within, embedded))...)
		}
	}
	return all
}

// isKey reports whether encoding/json heeds the name in a tag.
func isKey(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		punctuation := r >= ' ' && r <= '~' && !strings.ContainsRune("\"'`\\", r)
		return !punctuation && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// omits reports whether the tag leaves the member out when it is v.
func (m member) omits(v reflect.Value) bool {
	return slices.Contains(m.options, "omitempty") && isEmpty(v) || slices.Contains(m.options, "omitzero") && isZero(v)
}

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Array, reflect.Slice, reflect.Map:
		return v.Len() == 0
	case reflect.Struct:
		return false
	}
	return v.IsZero()
}

func isZero(v reflect.Value) bool {
	type zeroer interface{ IsZero() bool }
	switch {
	case !v.CanInterface():
		return v.IsZero()
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface:
		if v.IsNil() || !v.Type().Implements(reflect.TypeFor[zeroer]()) {
			return v.IsNil()
		}
		held := reflect.ValueOf(v.Interface())
		return held.Kind() == reflect.Pointer && held.IsNil() || v.Interface().(zeroer).IsZero()
	}
	if z, ok := addressable(v).Addr().Interface().(zeroer); ok {
		return z.IsZero()
	}
	return v.IsZero()
}

// quotes reports whether the tag puts text, which is v in JSON, inside a string.
func (m member) quotes(v reflect.Value, text string) bool {
	if !slices.Contains(m.options, "string") || text == "null" || marshalsItself(v) {
		return false
	}
	t := m.Type
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	cell := flat.BasicCell(t)
	return cell == flat.String || cell != flat.Other && text[0] != '"'
}
