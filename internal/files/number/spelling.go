package number

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// respell appends s to dst with no currency sign or thousands separators and
// with a decimal point. It reports false unless s is a number whose decimal
// mark is decimal.
func respell(dst []byte, s string, decimal byte) ([]byte, bool) {
	s, negative := unsigned(s)
	if negative {
		dst = append(dst, '-')
	}
	whole, s := cutDigits(s)
	dst = append(dst, whole...)

	if sep := groupSeparator(s, decimal); sep != "" {
		if whole == "" || len(whole) > 3 || whole[0] == '0' {
			return nil, false
		}
		// Groups have three digits. In India all but the last have two.
		for indian, first := false, true; strings.HasPrefix(s, sep); first = false {
			var group string
			group, s = cutDigits(s[len(sep):])
			if first {
				indian = sep == "," && len(group) == 2 && len(whole) < 3
			}
			want := 3
			if indian && strings.HasPrefix(s, sep) {
				want = 2
			}
			if len(group) != want {
				return nil, false
			}
			dst = append(dst, group...)
		}
		if strings.ContainsAny(s, "eE") {
			return nil, false
		}
	}

	var fraction string
	if s != "" && s[0] == decimal {
		fraction, s = cutDigits(s[1:])
		dst = append(append(dst, '.'), fraction...)
	}
	return append(dst, s...), len(whole)+len(fraction) > 0 && (s == "" || isExponent(s))
}

// unsigned strips at most one sign and one currency symbol from around s.
// Brackets and a trailing minus are signs too.
func unsigned(s string) (rest string, negative bool) {
	s, currency := cutCurrency(s)
	if len(s) > 2 && s[0] == '(' && s[len(s)-1] == ')' {
		s, negative = s[1:len(s)-1], true
	} else if s, negative = strings.CutPrefix(s, "-"); !negative {
		if s, negative = strings.CutPrefix(s, "\u2212"); !negative {
			var plus bool
			if s, plus = strings.CutPrefix(s, "+"); !plus {
				s, negative = strings.CutSuffix(s, "-")
			}
		}
	}
	if !currency {
		s, _ = cutCurrency(s)
	}
	return s, negative
}

func cutCurrency(s string) (string, bool) {
	if r, n := utf8.DecodeRuneInString(s); isCurrency(r) {
		return strings.TrimSpace(s[n:]), true
	}
	if r, n := utf8.DecodeLastRuneInString(s); isCurrency(r) {
		return strings.TrimSpace(s[:len(s)-n]), true
	}
	return s, false
}

// CutCode parts an amount from the code of its currency, as in "12.50 EUR" or
// "USDT 3". The code is "" unless s is such an amount.
func CutCode(s string) (amount, code string) {
	s = strings.TrimSpace(s)
	first, last := strings.IndexFunc(s, unicode.IsSpace), strings.LastIndexFunc(s, unicode.IsSpace)
	if first < 0 {
		return s, ""
	}
	if code, amount = s[:first], s[first:]; !isCode(code) {
		amount, code = s[:last], strings.TrimSpace(s[last:])
	}
	if amount = strings.TrimSpace(amount); !isCode(code) || !Is(amount) {
		return s, ""
	}
	return amount, code
}

func isCode(s string) bool {
	return (len(s) == 3 || len(s) == 4) && !strings.ContainsFunc(s, func(r rune) bool { return r < 'A' || r > 'Z' })
}

// isCurrency leaves out the cent sign, which changes the scale.
func isCurrency(r rune) bool {
	return r == '$' || r >= utf8.RuneSelf && r != '¢' && unicode.Is(unicode.Sc, r)
}

// groupSeparator returns the thousands separator that s begins with, if any.
func groupSeparator(s string, decimal byte) string {
	switch r, n := utf8.DecodeRuneInString(s); r {
	case rune(decimal):
		return ""
	case ',', '.', ' ', '\'', '\u2019', '\u00a0', '\u2009', '\u202f':
		return s[:n]
	}
	return ""
}

func cutDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && s[i]-'0' < 10 {
		i++
	}
	return s[:i], s[i:]
}

func isExponent(s string) bool {
	if len(s) < 2 || s[0]|0x20 != 'e' {
		return false
	}
	if s = s[1:]; s[0] == '+' || s[0] == '-' {
		s = s[1:]
	}
	digits, rest := cutDigits(s)
	return digits != "" && rest == ""
}

// Decimal is a number taken apart, with its exponent applied.
type Decimal struct {
	Sign     string // "-" or empty
	Whole    string // without leading zeros
	Fraction string
	// Mantissa counts the digits in front of the exponent, if there is one.
	Mantissa int
}

// Split takes apart a number that has no thousands separators. Its decimal
// mark is a point or a comma, and its exponent is at most 30 in size.
func Split(s string) (d Decimal, ok bool) {
	if strings.HasPrefix(s, "-") {
		d.Sign, s = "-", s[1:]
	}
	d.Whole, s = cutDigits(s)
	if s != "" && (s[0] == '.' || s[0] == ',') {
		d.Fraction, s = cutDigits(s[1:])
	}
	if d.Whole == "" && d.Fraction == "" {
		return d, false
	}
	if s != "" {
		shift, err := strconv.Atoi(s[1:])
		if !isExponent(s) || err != nil || shift < -30 || shift > 30 {
			return d, false
		}
		d.Mantissa = len(d.Whole) + len(d.Fraction)
		zeros := strings.Repeat("0", 30)
		all, point := zeros+d.Whole+d.Fraction+zeros, len(zeros)+len(d.Whole)+shift
		d.Whole, d.Fraction = all[:point], strings.TrimRight(all[point:], "0")
	}
	for d.Whole != "" && d.Whole[0] == '0' {
		d.Whole = d.Whole[1:]
	}
	return d, true
}
