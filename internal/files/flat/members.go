package flat

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Member is a field of a struct that encoding/json writes. Its Index leads through
// the structs that embed it.
type Member struct {
	reflect.StructField
	Key     string
	tagged  bool     // the key is from a tag
	Options []string // of the tag
}

var knownMembers sync.Map // from reflect.Type

// MembersOf lists the members of a struct, by the rules of [encoding/json.Marshal].
func MembersOf(t reflect.Type) []Member {
	if known, ok := knownMembers.Load(t); ok {
		return known.([]Member)
	}
	all := candidates(t, nil, []reflect.Type{t})
	var members []Member
	for i, m := range all {
		hides := func(other Member) bool { return other.Key == m.Key && !m.beats(other) }
		if !slices.ContainsFunc(all[:i], hides) && !slices.ContainsFunc(all[i+1:], hides) {
			members = append(members, m)
		}
	}
	knownMembers.Store(t, members)
	return members
}

// beats reports whether m is written in place of another member with its key.
func (m Member) beats(other Member) bool {
	if len(m.Index) != len(other.Index) {
		return len(m.Index) < len(other.Index)
	}
	return m.tagged && !other.tagged
}

// candidates lists the fields of t, and in place of an embedded struct its own. t lies
// at path, within the structs that are listed.
func candidates(t reflect.Type, path []int, within []reflect.Type) (all []Member) {
	for f := range t.Fields() {
		tag := f.Tag.Get("json")
		embedded := Pointee(f.Type)
		embeds := f.Anonymous && embedded.Kind() == reflect.Struct
		if tag == "-" || !f.IsExported() && !embeds {
			continue
		}
		f.Index = slices.Concat(path, f.Index)
		parts := strings.Split(tag, ",")
		switch {
		case isKey(parts[0]):
			all = append(all, Member{f, parts[0], true, parts[1:]})
		case !embeds:
			all = append(all, Member{f, f.Name, false, parts[1:]})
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

// Quoted reports whether the tag asks for the value inside a string.
func (m Member) Quoted() bool { return slices.Contains(m.Options, "string") }
