package syntax

import (
	"encoding/json"
	"math/bits"
	"strconv"
	"strings"

	"github.com/braid/braid/internal/files/number"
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
	start := s.at
	if !s.str() {
		return "", false
	}
	key = s.text[start:s.at]
	return key, s.take(':')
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
	for i := plainEnd(text, start+1); i < len(text); i = plainEnd(text, i+2) {
		switch text[i] {
		case '"':
			if escaped && !validEscapes(text[start+1:i]) {
				return false
			}
			s.at = i + 1
			return true
		case '\\':
			escaped = true
		default:
			s.at = i
			return false
		}
	}
	s.at = len(text)
	return false
}

// plainEnd returns the position of the first quote, backslash or control byte
// from i on, or one past the text. Strings are most of a line, so it tests eight
// bytes at once: subtracting from a byte that is too small sets its high bit, and
// the borrow can only spoil the bytes after that one.
func plainEnd(text string, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(text); i += 8 {
		x := number.Load(text[i : i+8])
		found := ((x ^ '"'*ones) - ones) | ((x ^ '\\'*ones) - ones) | (x - ' '*ones)
		if found = found &^ x & highs; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i] != '"' && text[i] != '\\' && text[i] >= ' ' {
		i++
	}
	return i
}

// validEscapes reports whether each backslash in a string begins an escape.
func validEscapes(text string) bool {
	for {
		_, rest, found := strings.Cut(text, `\`)
		switch {
		case !found:
			return true
		case strings.IndexByte(`"\/bfnrt`, rest[0]) >= 0:
		case rest[0] != 'u' || len(rest) < 5 || strings.Trim(rest[1:5], "0123456789abcdefABCDEF") != "":
			return false
		}
		text = rest[1:]
	}
}

// number reads a number. If it is malformed, the scanner is left at the fault.
func (s *scanner) number() bool {
	text, i := s.text, s.at
	if i < len(text) && text[i] == '-' {
		i++
	}
	end := digitsEnd(text, i)
	if end > i && text[i] == '0' {
		end = i + 1
	}
	if end > i && end < len(text) && text[end] == '.' {
		i = end + 1
		end = digitsEnd(text, i)
	}
	if end > i && end < len(text) && text[end]|0x20 == 'e' {
		i = end + 1
		if i < len(text) && (text[i] == '+' || text[i] == '-') {
			i++
		}
		end = digitsEnd(text, i)
	}
	s.at = end
	return end > i
}

func digitsEnd(text string, i int) int {
	for i < len(text) && text[i]-'0' < 10 {
		i++
	}
	return i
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

// take moves past c if it is the next byte after white space.
func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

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
