package stamp

import "github.com/braid/braid/internal/files/number"

// RFC3339 reads times such as 2024-03-14T09:30:00.5+01:00. It takes only what [time.Parse]
// and a [Parser] of dates read alike, whatever came before. The zero value is ready to use.
type RFC3339 struct {
	// Loose also takes a space for the T, and a time with no zone for one in UTC. Only a
	// parser that [Parser.ReadsLoose] reads those alike.
	Loose bool

	// The last minute that was read, as written and in seconds.
	date, clock uint64
	secs        int64
}

// Parse returns a time in nanoseconds since 1970.
func (r *RFC3339) Parse(s string) (int64, bool) {
	if len(s) < 19 || s[16] != ':' || s[17]-'0' > 5 || s[18]-'0' > 9 {
		return 0, false
	}
	if date, clock := number.Load(s), number.Load(s[8:]); date != r.date || clock != r.clock || date == 0 {
		spelt := clock
		if r.Loose && s[10] == ' ' {
			spelt ^= (' ' ^ 'T') << 16
		}
		secs, ok := minuteOf(date, spelt)
		if !ok {
			return 0, false
		}
		r.date, r.clock, r.secs = date, clock, secs
	}
	secs := r.secs + int64(s[17]-'0')*10 + int64(s[18]-'0')
	var nanos int64
	if s = s[19:]; s != "" && s[0] == '.' {
		n, count := number.Digits(s[1:], 0)
		if count == 0 || count > 9 {
			return 0, false
		}
		nanos, s = int64(n)*nanosPerDigit[count], s[1+count:]
	}
	if s == "Z" || s == "" && r.Loose {
		return secs*1e9 + nanos, true
	}
	offset, ok := offsetOf(s)
	return (secs-offset)*1e9 + nanos, ok
}

// minuteOf returns in seconds the minute that sixteen bytes spell.
func minuteOf(date, clock uint64) (int64, bool) {
	date, ok1 := pairs(date^number.Load("0000-00-"), 0xff0000ff00000000)
	clock, ok2 := pairs(clock^number.Load("00T00:00"), 0x0000ff0000ff0000)
	y, m, d := date&0xff*100+date>>16&0xff, date>>40&0xff, clock&0xff
	hour, minute := clock>>24&0xff, clock>>48&0xff
	if !ok1 || !ok2 || y < 1678 || y > 2261 || m-1 > 11 || hour > 23 || minute > 59 {
		return 0, false
	}
	if d-1 >= monthDays[m] && (m != 2 || d != 29 || y%4 != 0 || y%100 == 0 && y != 2000) {
		return 0, false
	}
	if m <= 2 { // a year that begins in March has its leap day last
		y, m = y-1, m+12
	}
	const epoch = 719469 // 1970-01-01, counted so
	days := int64(365*y+y/4-y/100+y/400+(153*(m-3)+2)/5+d) - epoch
	return days*day + int64(hour*3600+minute*60), true
}

var monthDays = [...]uint64{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// pairs checks that the bytes of x are 0 under marks, and the values of digits elsewhere.
// Each byte of the result is the number of two digits that begins there.
func pairs(x, marks uint64) (uint64, bool) {
	const ones = 0x0101010101010101
	return x*10 + x>>8, (x|(x+6*ones))&(0xf0*ones)|x&marks == 0
}

// offsetOf reads an offset such as -05:00, in seconds.
func offsetOf(s string) (int64, bool) {
	if len(s) != 6 || s[3] != ':' || s[1]-'0' > 9 || s[2]-'0' > 9 || s[4]-'0' > 5 || s[5]-'0' > 9 {
		return 0, false
	}
	hours := int64(s[1]-'0')*10 + int64(s[2]-'0')
	offset := hours*3600 + int64(s[4]-'0')*600 + int64(s[5]-'0')*60
	if s[0] == '-' {
		offset = -offset
	}
	return offset, hours <= 18 && (s[0] == '+' || s[0] == '-')
}

// ReadsRFC3339 reports whether Parse gives what [RFC3339] does, and learns nothing from it.
func (p *Parser) ReadsRFC3339() bool { return p.notation.Spelling == Calendar && !p.InNewRepeat() }

// ReadsLoose is [Parser.ReadsRFC3339] for the loose spellings. Once true, it stays so.
func (p *Parser) ReadsLoose() bool {
	return p.notation.Spelling == Calendar && p.zoneless && p.local.zone == nil && p.notation.Offset == 0
}
