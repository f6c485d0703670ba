package follow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/braid/braid/internal/listing"
)

// addAllRotated adds every file that was rotated since the last look.
func (s *search) addAllRotated() {
	if first := s.firstRotated(Trace{}); first != nil {
		s.rotated = append(s.rotated, first)
		s.addSuccessors(first, s.since)
	}
}

// addSuccessors adds the files that were rotated after own, which may be nil. named
// is a time that own had while it still had the name.
//
// They have names of its shape, and lie to one side of it in name order. Their times
// would not order them, since a writer may go on in a file that was renamed.
func (s *search) addSuccessors(own *entry, named int64) {
	if own == nil {
		return
	}
	ownName := unzipped(own.name())
	series := slices.DeleteFunc(slices.Clone(s.others), func(e *entry) bool {
		return e.taken || unzipped(e.name()) == ownName || s.beingZipped(e) || !s.related(e.name(), ownName)
	})
	up := countsUp(ownName, named, series)
	newer := func(a, b string) int {
		if up {
			return listing.Compare(a, b)
		}
		return listing.Compare(b, a)
	}

	var next []*entry
	for _, e := range series {
		if newer(e.name(), ownName) > 0 && e.modified() >= toSecond(named) {
			e.taken = true
			next = append(next, e)
		} else if e.modified() > max(s.since, named) && !e.zipped() {
			s.suspects = append(s.suspects, e)
		}
	}
	slices.SortFunc(next, func(a, b *entry) int { return newer(a.name(), b.name()) })
	s.rotated = append(s.rotated, next...)
	s.checkNumbers(own, next, up)
}

// toSecond rounds a file's time down, as some compressors do when they keep it.
func toSecond(nanoseconds int64) int64 { return nanoseconds - nanoseconds%1e9 }

// related reports whether two rotated names belong to one series.
func (s *search) related(name, own string) bool {
	return shapeOf(name) == shapeOf(own) && isRotationOf(name, s.name) == isRotationOf(own, s.name)
}

// countsUp reports whether the highest name of a series is its newest. That is so
// for dates. Numbers mostly count down, so there the times of its two ends decide.
func countsUp(own string, named int64, series []*entry) bool {
	if date.MatchString(own) {
		return true
	}
	lowest, highest := own, own
	lowTime, highTime := named, named
	for _, e := range series {
		if listing.Compare(e.name(), lowest) < 0 {
			lowest, lowTime = e.name(), e.modified()
		}
		if listing.Compare(e.name(), highest) > 0 {
			highest, highTime = e.name(), e.modified()
		}
	}
	return highTime > lowTime
}

// checkNumbers notes a doubt if a number is missing between own and the name.
func (s *search) checkNumbers(own *entry, next []*entry, up bool) {
	number := func(e *entry) (int, error) {
		return strconv.Atoi(strings.TrimPrefix(unzipped(e.name()), s.name+"."))
	}
	from, err := number(own)
	if err != nil || date.MatchString(own.name()) {
		return
	}
	to := from
	if len(next) > 0 {
		to, _ = number(next[len(next)-1])
	}
	want := to - from
	if !up {
		want = from - min(to, 1)
	}
	if len(next) < want {
		s.doubt = fmt.Sprintf("%d of the files that were rotated after %s cannot be found", want-len(next), own.name())
	}
}
