package follow

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/braid/braid/internal/files/listing"
)

// addAllRotated adds every file that was rotated since the last look.
func (s *search) addAllRotated() {
	isNew := func(e *entry) bool { return !e.taken && e.mark != "" && s.fresh(e) && s.free(e) }
	i := slices.IndexFunc(s.others, isNew)
	if i < 0 {
		s.addStaged(s.w.since)
		return
	}
	// It is the oldest by its time, but a late writer may have been in an older one.
	first := s.others[i]
	series := s.seriesOf(first)
	compare := orderOf(first, s.w.since, series)
	for _, e := range series {
		if compare(e, first) < 0 && isNew(e) {
			first = e
		}
	}
	first.taken = true
	s.rotated = append(s.rotated, first)
	s.addSuccessors(first, s.w.since)
}

// addSuccessors adds the files that were rotated after own or, if that is nil, since the
// last look. named is a time that own had while it still had the name.
//
// They have names of its shape, and lie to one side of it in name order. Their times
// would not order them, since a writer may go on in a file that was renamed.
func (s *search) addSuccessors(own *entry, named int64) {
	if own == nil {
		s.addAllRotated()
		return
	}
	series := s.seriesOf(own)
	compare := orderOf(own, named, series)
	slices.SortFunc(series, compare)
	var newer []*entry
	for _, e := range series {
		switch {
		case compare(e, own) > 0 && (e.taken || e.modified() >= toSecond(named)):
			newer = append(newer, e)
		case e.modified() > max(s.w.since, named) && !e.packed && s.free(e):
			s.suspects = append(s.suspects, e)
		}
	}
	for _, e := range newer {
		if s.free(e) {
			e.taken = true
			s.rotated = append(s.rotated, e)
		}
	}
	s.checkNumbers(own, newer, compare)
	s.addStaged(named)
}

// addStaged adds the file that is half-way through its rotation, if there is one.
func (s *search) addStaged(named int64) {
	if e := s.staged(); e != nil && !e.taken && e.modified() >= named {
		e.taken = true
		s.rotated = append(s.rotated, e)
	}
}

// seriesOf returns the other files whose names are of one kind with own's.
func (s *search) seriesOf(own *entry) []*entry {
	shape := shapeOf(own.name)
	return slices.DeleteFunc(slices.Clone(s.others), func(e *entry) bool {
		return e == own || e.folder() != own.folder() || (e.mark == "") != (own.mark == "") || shapeOf(e.name) != shape
	})
}

// orderOf returns the function that puts the older of two files of a series first.
// Dates that begin with the year count up, and other dates say nothing. Numbers mostly
// count down, so there the times of the two ends decide.
func orderOf(own *entry, named int64, series []*entry) func(a, b *entry) int {
	up := func(a, b *entry) int { return listing.Compare(a.name, b.name) }
	down := func(a, b *entry) int { return up(b, a) }
	all := append([]*entry{own}, series...)
	label := func(e *entry) string { return cmp.Or(e.mark, date.FindString(e.name)) }
	switch {
	case !slices.ContainsFunc(all, func(e *entry) bool { return !yearFirst.MatchString(label(e)) }):
		return up
	case label(own) != "" && !counter.MatchString(own.mark):
		return func(a, b *entry) int { return cmp.Or(cmp.Compare(a.modified(), b.modified()), up(a, b)) }
	}
	timeOf := func(e *entry) int64 {
		if e == own {
			return named
		}
		return e.modified()
	}
	if timeOf(slices.MaxFunc(all, up)) > timeOf(slices.MinFunc(all, up)) {
		return up
	}
	return down
}

// checkNumbers notes a doubt if a number is missing between own and the name.
func (s *search) checkNumbers(own *entry, newer []*entry, compare func(a, b *entry) int) {
	from, ok := numberOf(own)
	if !ok {
		return
	}
	to := from
	if len(newer) > 0 {
		to, _ = numberOf(newer[len(newer)-1])
	}
	want := to - from
	if to <= from && !s.countsUp(own, compare) {
		want = from - min(to, 1)
	}
	if s.staged() != nil {
		want--
	}
	if len(newer) < want {
		s.doubt = fmt.Sprintf("%d of the files that were rotated after %s cannot be found", want-len(newer), own.name)
	}
}

// countsUp reports whether the older files of own's series have lower numbers.
func (s *search) countsUp(own *entry, compare func(a, b *entry) int) bool {
	return slices.ContainsFunc(s.seriesOf(own), func(e *entry) bool {
		return compare(e, own) < 0 && listing.Compare(e.name, own.name) < 0
	})
}

func numberOf(e *entry) (int, bool) {
	match := counter.FindStringSubmatch(e.mark)
	if match == nil || e.mark[0] != '.' {
		return 0, false
	}
	number, err := strconv.Atoi(match[1])
	return number, err == nil
}
