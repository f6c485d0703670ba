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
	namedUTC  = regexp.MustCompile(`UTC|GMT|(?i:(^|[^a-z])(utc|gmt)($|[^a-z]))|[a-z]Utc`)
	namedUnit = regexp.MustCompile(`[ _(\[/](\pL+)[)\]]?$`)
)

// offsetIn returns the UTC offset in seconds that a column's name states, as
// "Date Time, GMT-05:00" does.
func offsetIn(name string) (int64, bool) {
	if m := namedBias.FindStringSubmatch(name); m != nil {
		minutes, _ := strconv.Atoi(m[1])
		return -60 * int64(minutes), true
	}
	m := namedOffset.FindStringSubmatch(name)
	if m == nil {
		return 0, namedUTC.MatchString(name)
	}
	offset := int64(3600*value(m[3]) + 60*value(m[4]))
	// The zone Etc/GMT+5 is five hours behind.
	if (m[2] == "+") == (m[1] != "") {
		offset = -offset
	}
	return offset, true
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
