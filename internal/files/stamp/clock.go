package stamp

import (
	"errors"
	"strings"

	"github.com/braid/braid/internal/files/number"
)

const errColon = Doubt("ends in a number that could count hundredths of a second, milliseconds or frames: read it in a decode function, and call Record.SetTime")

var (
	errNoSuchTime = errors.New("is not a time on the clock")
	errColonWidth = errors.New("has more digits after its seconds than the opening rows")
)

// timeOfDay adds to c the time of day in s, with its AM or PM and its zone.
func (p *Parser) timeOfDay(c *civil, s string) error {
	var hour, minute, second int
	digits := digitsOf(s)
	s = s[len(digits):]
	hasSeconds := len(digits) >= 6
	switch n := len(digits); {
	case (n == 1 || n == 2) && strings.HasPrefix(s, ":"):
		hour = value(digits)
		afterHour := s
		var hasMinutes bool
		minute, s, hasMinutes = cutPair(s)
		second, s, hasSeconds = cutPair(s)
		if !hasMinutes || strings.HasPrefix(s, ":") {
			var err error
			if minute, second, s, err = p.cutThree(c, afterHour); err != nil {
				return err
			}
			hasSeconds = false // no fraction may follow
		}
	case (n == 1 || n == 2) && isDotted(s):
		hour, minute, second = value(digits), value(s[1:3]), value(s[4:6])
		s, hasSeconds = s[6:], true
	case (n == 4 || n == 6 || n == 9) && (p.clock == 0 || p.clock == n):
		// A change of width means that leading zeros were dropped.
		p.clock = n
		hour, minute, second = value(digits[:2]), value(digits[2:4]), value(digits[4:min(n, 6)])
		c.nanos = nanos(digits[min(n, 6):])
	default:
		return errSyntax
	}
	if hasSeconds && len(digits) != 9 && len(s) > 1 && (s[0] == '.' || s[0] == ',') {
		fraction := digitsOf(s[1:])
		c.nanos, s = nanos(fraction), s[1+len(fraction):]
	}

	s = strings.TrimLeft(s, " \u00a0\u202f")
	if half := lettersOf(s); strings.EqualFold(half, "AM") || strings.EqualFold(half, "PM") {
		if hour > 12 {
			return errNoSuchTime
		}
		if hour %= 12; half[0]|0x20 == 'p' {
			hour += 12
		}
		s = strings.TrimLeft(s[2:], " ")
	}
	secs := hour*3600 + minute*60 + second
	if minute > 59 || second > 59 || hour > 23 && (secs != 86400 || c.nanos != 0) {
		return errNoSuchTime
	}
	c.secs += int64(secs)
	return c.zone(s)
}

// cutThree cuts off a minute, a second and a part of one, each after a colon, and adds
// the last to c. Logs that write them so may pad none of them with zeros.
func (p *Parser) cutThree(c *civil, s string) (minute, second int, rest string, err error) {
	var parts [3]string
	for i := range parts {
		if !strings.HasPrefix(s, ":") {
			return 0, 0, "", errSyntax
		}
		parts[i] = digitsOf(s[1:])
		s = s[1+len(parts[i]):]
		if parts[i] == "" || i < 2 && len(parts[i]) > 2 {
			return 0, 0, "", errSyntax
		}
	}
	switch width := p.notation.ColonDigits; {
	case width == 0:
		return 0, 0, "", errColon
	case len(parts[2]) > width:
		return 0, 0, "", errColonWidth
	default:
		c.nanos = int64(value(parts[2])) * nanosPerDigit[width]
	}
	return value(parts[0]), value(parts[1]), s, nil
}

// isTimeOfDay reports whether s is a time of day in some notation.
func isTimeOfDay(s string) bool {
	p := Parser{notation: Notation{ColonDigits: 9}}
	return p.timeOfDay(new(civil), s) == nil
}

// isDotted reports whether s begins with a minute and a second as in 18.00.00.
func isDotted(s string) bool {
	return len(s) >= 6 && s[0] == '.' && len(digitsOf(s[1:])) == 2 && s[3] == '.' && len(digitsOf(s[4:])) == 2
}

// zone applies what follows the time of day: nothing, a zone's name, an offset,
// or an offset with a name before or after it.
func (c *civil) zone(s string) error {
	name := lettersOf(s)
	s = s[len(name):]
	if rest := strings.TrimLeft(s, " "); isBracketed(rest) && lettersOf(rest[1:]) != "" {
		s = ""
		if name == "" {
			name = rest[1 : len(rest)-1]
		}
	}
	c.zoned = name == "Z" || name == "z" || name == "UTC" || name == "GMT"
	if !c.zoned {
		c.zoneName = name
	}
	if s == "" {
		return nil
	}
	digits := digitsOf(s[1:])
	if c.zoneName != "" || s[0] != '+' && s[0] != '-' || digits == "" || len(digits) == 3 || len(digits) > 4 {
		return errSyntax
	}
	var minutes int
	hours, rest := value(digits), s[1+len(digits):]
	if len(digits) == 4 {
		hours, minutes = hours/100, hours%100
	} else {
		minutes, rest, _ = cutPair(rest)
	}
	rest = strings.TrimLeft(rest, " ")
	named := rest == lettersOf(rest) && len(rest) != 2 // not a stray AM or PM
	if hours > 18 || minutes > 59 || !isBracketed(rest) && !named {
		return errSyntax
	}
	offset := int64(hours*3600 + minutes*60)
	if s[0] == '-' {
		offset = -offset
	}
	c.secs, c.offset, c.zoned = c.secs-offset, offset, true
	return nil
}

func isBracketed(s string) bool {
	return len(s) > 2 && (s[0] == '[' && s[len(s)-1] == ']' || s[0] == '(' && s[len(s)-1] == ')') && !strings.Contains(s, " - ")
}

// cutPair reads a colon and exactly two digits.
func cutPair(s string) (n int, rest string, ok bool) {
	if s == "" || s[0] != ':' || len(digitsOf(s[1:])) != 2 {
		return 0, s, false
	}
	return value(s[1:3]), s[3:], true
}

var nanosPerDigit = [...]int64{0, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1}

// nanos reads the digits after the seconds, dropping any past the ninth.
func nanos(fraction string) int64 {
	n, count := number.Digits(fraction[:min(len(fraction), 9)], 0)
	return int64(n) * nanosPerDigit[count]
}

// iso reads the usual case, 2024-03-14T09:30:00.5Z, working out the date only
// when it differs from the last. It returns no civil, which is too large to be
// passed in registers.
func (p *Parser) iso(s string) (secs, nanos int64, zoned, ok bool) {
	if len(s) < 19 || s[10] != 'T' && s[10] != ' ' || s[13] != ':' || s[16] != ':' {
		return 0, 0, false, false
	}
	// Two loads that overlap compare the ten bytes with no call.
	if len(p.day) != 10 || number.Load(s) != number.Load(p.day) || number.Load(s[2:]) != number.Load(p.day[2:]) {
		if len(digitsOf(s)) != 4 || s[9]-'0' > 9 {
			return 0, 0, false, false
		}
		c, rest, err := p.date(s[:10])
		if err != nil || rest != "" {
			return 0, 0, false, false
		}
		p.remember(s[:10], c.secs)
	}
	h1, h2, m1, m2, s1, s2 := s[11]-'0', s[12]-'0', s[14]-'0', s[15]-'0', s[17]-'0', s[18]-'0'
	hour := int64(h1)*10 + int64(h2)
	if hour > 23 || h2 > 9 || m1 > 5 || m2 > 9 || s1 > 5 || s2 > 9 {
		return 0, 0, false, false
	}
	secs = p.daySecs + hour*3600 + int64(m1*10+m2)*60 + int64(s1*10+s2)
	s = s[19:]
	if len(s) > 1 && s[0] == '.' {
		n, count := number.Digits(s[1:], 0)
		if count > 9 {
			return 0, 0, false, false
		}
		nanos, s = int64(n)*nanosPerDigit[count], s[1+count:]
	}
	if s == "" || s == "Z" {
		return secs, nanos, s == "Z", true
	}
	c := civil{secs: secs}
	ok = (s[0] == '+' || s[0] == '-') && c.zone(s) == nil
	return c.secs, nanos, true, ok
}
