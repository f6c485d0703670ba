// Package number reads numbers as people write them, and writes them so that
// they read back to the same bits.
package number

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

var (
	// ErrAmbiguous is the error for a number that depends on the decimal mark
	// while that is open.
	ErrAmbiguous = errors.New("could have a decimal mark or a thousands separator: say which mark is decimal with the option source.Decimal")
	// ErrSyntax is the error for text that is no number at all.
	ErrSyntax = errors.New("is not a number")
	// ErrOtherMark is the error for a number that needs the other decimal mark.
	ErrOtherMark = errors.New("does not fit the decimal mark")

	errRange   = errors.New("is too large for a float64")
	errInteger = errors.New("is not a whole number that fits an int64")
)

// Parser reads the numbers of one file. Its errors complete a sentence that
// begins with the text.
type Parser struct {
	// Decimal is '.' or ',', or 0 while it is open.
	Decimal byte
	// Missing lists further words that stand for NaN.
	Missing []string
}

// Float returns the float64 nearest to s.
func (p *Parser) Float(s string) (float64, error) {
	if p.Missing != nil && slices.Contains(p.Missing, strings.TrimSpace(s)) {
		return math.NaN(), nil
	}
	if v, ok := plain(s, p.Decimal); ok {
		return v, nil
	}
	s = strings.TrimSpace(s)
	if v, ok := word(s); ok {
		return v, nil
	}
	if IsPlaceholder(s) {
		return math.NaN(), nil
	}
	var buf [64]byte
	text, err := p.normal(buf[:0], s)
	if err != nil {
		return 0, err
	}
	v, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return 0, errRange
	}
	return v, nil
}

// Int returns s as an integer, with no digit lost. It accepts 12.0 and 1.2e3.
func (p *Parser) Int(s string) (int64, error) {
	if n, ok := PlainInt(s); ok {
		return n, nil
	}
	if n, err := strconv.ParseInt(s, 10, 64); err == nil {
		return n, nil
	}
	var buf [64]byte
	text, err := p.normal(buf[:0], strings.TrimSpace(s))
	if err != nil {
		return 0, err
	}
	d, ok := Split(string(text))
	if !ok || strings.Trim(d.Fraction, "0") != "" {
		return 0, errInteger
	}
	n, err := strconv.ParseInt(d.Sign+"0"+d.Whole, 10, 64)
	if err != nil {
		return 0, errInteger
	}
	return n, nil
}

// normal appends s to dst in Go's own spelling.
func (p *Parser) normal(dst []byte, s string) ([]byte, error) {
	if p.Decimal != 0 {
		if text, ok := respell(dst, s, p.Decimal); ok {
			return text, nil
		}
	}
	mark, err := Mark(s)
	switch {
	case err != nil:
		return nil, err
	case p.Decimal != 0:
		return nil, fmt.Errorf("%w %q of the other numbers: set the mark with the option source.Decimal", ErrOtherMark, p.Decimal)
	case mark != 0:
		return nil, ErrAmbiguous
	}
	text, _ := respell(dst, s, '.')
	return text, nil
}

// Mark returns the decimal mark that s implies, or 0 if s reads the same with
// either. The error is [ErrAmbiguous] or [ErrSyntax].
func Mark(s string) (byte, error) {
	var buf [64]byte
	_, point := respell(buf[:0], s, '.')
	_, comma := respell(buf[:0], s, ',')
	switch {
	case point && comma && strings.ContainsAny(s, ".,"):
		return 0, ErrAmbiguous
	case point && comma:
		return 0, nil
	case point:
		return '.', nil
	case comma:
		return ',', nil
	}
	return 0, ErrSyntax
}

// Is reports whether s is a number with either decimal mark, or a word such as
// NaN. The empty string is not.
func Is(s string) bool {
	if _, ok := word(s); ok {
		return s != ""
	}
	_, err := Mark(s)
	return !errors.Is(err, ErrSyntax)
}

// IsMissing reports whether s is empty or a word for NaN.
func IsMissing(s string) bool {
	v, ok := word(s)
	return ok && math.IsNaN(v)
}

// IsPlaceholder reports whether s stands for no value among numbers or times.
// Unlike the words of [IsMissing], it is ordinary text anywhere else, so it says
// nothing of what a column holds.
func IsPlaceholder(s string) bool {
	return s == "." || strings.EqualFold(s, "unavailable") || strings.EqualFold(s, "unknown")
}

func word(s string) (float64, bool) {
	var lower [len("+infinity")]byte
	if len(s) > len(lower) {
		return 0, false
	}
	for i := range len(s) {
		if lower[i] = s[i]; 'A' <= s[i] && s[i] <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	switch string(lower[:len(s)]) {
	case "", "nan", "-nan", "null", "none", "na", "n/a", "#n/a", "<na>":
		return math.NaN(), true
	case "inf", "+inf", "infinity", "+infinity":
		return math.Inf(1), true
	case "-inf", "-infinity":
		return math.Inf(-1), true
	case "true":
		return 1, true
	case "false":
		return 0, true
	}
	return 0, false
}
