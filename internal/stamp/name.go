package stamp

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	namedOffset = regexp.MustCompile(`(?i)(Etc/)?(?:GMT|UTC) ?([-+−]) ?(\d\d?)(?::?(\d\d))?($|[^\d.,])`)
	// A Windows performance log gives the minutes that its clock is behind UTC.
	namedBias = regexp.MustCompile(`^\(PDH-[CT]SV [\d.]+\) ?\(.*\) ?\((-?\d{1,4})\)$`)
	namedUnit = regexp.MustCompile(`[ _(\[/](\pL+)[)\]]?$`)
)

// SetName takes the UTC offset that a column's name states, as in
// "Date Time, GMT-05:00", for that of its times. A configured zone wins.
func (p *Parser) SetName(name string) {
	p.stated, p.hasStated = 0, false
	if p.zoneGiven {
		return
	}
	if m := namedBias.FindStringSubmatch(name); m != nil {
		minutes, _ := strconv.Atoi(m[1])
		p.stated, p.hasStated = -60*int64(minutes), true
	} else if m := namedOffset.FindStringSubmatch(name); m != nil {
		p.stated, p.hasStated = int64(3600*value(m[3])+60*value(m[4])), true
		// The zone Etc/GMT+5 is five hours behind.
		if (m[2] == "+") == (m[1] != "") {
			p.stated = -p.stated
		}
	} else {
		p.hasStated = strings.Contains(name, "UTC") || strings.Contains(name, "GMT")
	}
}

// unitIn returns the unit that ends a name such as "Time (s)", or 0.
func unitIn(name string) time.Duration {
	m := namedUnit.FindStringSubmatch(strings.ToLower(name))
	if m == nil {
		return 0
	}
	switch m[1] {
	case "h", "hours":
		return time.Hour
	case "min", "minutes":
		return time.Minute
	case "s", "sec", "secs", "seconds":
		return time.Second
	case "ms", "msec", "milliseconds":
		return time.Millisecond
	case "us", "µs", "μs", "usec", "microseconds":
		return time.Microsecond
	case "ns", "nsec", "nanoseconds":
		return time.Nanosecond
	}
	return 0
}
