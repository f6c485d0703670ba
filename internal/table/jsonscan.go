package table

import (
	"encoding/json"
	"strconv"
	"strings"
)

// maxDepth is how deeply JSON values may be nested.
const maxDepth = 200

// scanner checks JSON and cuts it into members without decoding them. Unlike
// encoding/json it keeps the digits of numbers and the case of keys, allocates
// nothing, and accepts the NaN and Infinity that Python writes.
type scanner struct {
	text  string
	at    int
	depth int
}

// closer returns the bracket that closes an object or an array, or 0 if open
// begins neither.
func closer(open byte) byte {
	switch open {
	case '{':
		return '}'
	case '[':
		return ']'
	}
	return 0
}

// lead reads what stands in front of the value of member n: a comma unless it is
// the first, and in an object its key, which it returns with its quotes.
func (s *scanner) lead(n int, end byte) (key string, ok bool) {
	if n > 0 && !s.take(',') {
		return "", false
	}
	if end == ']' {
		return "", true
	}
	if s.peek() != '"' {
		return "", false
	}
	key = s.value()
	return key, key != "" && s.take(':')
}

// memberKey decodes the key that lead gave for member n. That of an element is
// its position from 0.
func memberKey(key string, n int) string {
	if key == "" {
		return strconv.Itoa(n)
	}
	return unquoteJSON(key)
}

// members reads an object or an array, passing each member to each, which may
// be nil.
func (s *scanner) members(each func(key, value string) bool) bool {
	end := closer(s.peek())
	if end == 0 {
		return false
	}
	if s.depth++; s.depth > maxDepth {
		return false
	}
	s.at++
	for n := 0; s.peek() != end; n++ {
		key, ok := s.lead(n, end)
		if !ok {
			return false
		}
		value := s.value()
		if value == "" || each != nil && !each(memberKey(key, n), value) {
			return false
		}
	}
	s.at++
	s.depth--
	return true
}

// elements passes each the values of an array that has been checked.
func (s *scanner) elements(each func(value string) bool) {
	s.at++
	for s.peek() != ']' && each(s.value()) {
		s.take(',')
	}
}

// value reads any value and returns it as written, or "" if it is malformed.
func (s *scanner) value() string {
	c := s.peek()
	start := s.at
	var ok bool
	switch c {
	case '"':
		ok = s.str()
	case '{', '[':
		ok = s.members(nil)
	default:
		ok = s.number() || s.word(start)
	}
	if !ok {
		return ""
	}
	return s.text[start:s.at]
}

func (s *scanner) str() bool {
	text, start, escaped := s.text, s.at, false
	for i := start + 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			if escaped && !json.Valid([]byte(text[start:i+1])) {
				return false
			}
			s.at = i + 1
			return true
		case c == '\\':
			i, escaped = i+1, true
		case c < ' ':
			s.at = i
			return false
		}
	}
	s.at = len(text)
	return false
}

func (s *scanner) number() bool {
	s.skip('-')
	if !s.skip('0') && !s.digits() {
		return false
	}
	if s.skip('.') && !s.digits() {
		return false
	}
	if s.skip('e') || s.skip('E') {
		_ = s.skip('+') || s.skip('-')
		return s.digits()
	}
	return true
}

func (s *scanner) word(start int) bool {
	for _, w := range [...]string{"true", "false", "null", "NaN", "Infinity", "-Infinity"} {
		if strings.HasPrefix(s.text[start:], w) {
			s.at = start + len(w)
			return true
		}
	}
	return false
}

func (s *scanner) digits() bool {
	i := s.at
	for i < len(s.text) && s.text[i]-'0' < 10 {
		i++
	}
	found := i > s.at
	s.at = i
	return found
}

// skip moves past c if it is the very next byte.
func (s *scanner) skip(c byte) bool {
	if s.at < len(s.text) && s.text[s.at] == c {
		s.at++
		return true
	}
	return false
}

// take moves past c if it is the next byte after white space.
func (s *scanner) take(c byte) bool { return s.peek() == c && s.skip(c) }

// peek moves past white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c != ' ' && c != '\t' {
			return c
		}
	}
	return 0
}

// unquoteJSON decodes a string that the scanner has checked.
func unquoteJSON(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	var s string
	_ = json.Unmarshal([]byte(quoted), &s)
	return s
}
