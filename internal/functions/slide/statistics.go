package slide

import "math"

// Quantile returns the statistic that interpolates linearly at q, from 0 to 1.
func Quantile(q float64) Statistic {
	return func(s *Sorted, _ float64) float64 { return s.quantile(q, 0) }
}

// Median is the middle sample, or the mean of the middle two.
func Median(s *Sorted, _ float64) float64 {
	n := s.len()
	if n%2 == 1 {
		return s.at(n / 2)
	}
	lo, hi := s.neighbours(n/2 - 1)
	return between(lo, hi, 0.5)
}

// Iqr is the distance between the quartiles.
func Iqr(s *Sorted, _ float64) float64 {
	origin := s.at(s.len() / 2) // keeps the digits of small moves at a high level
	if math.IsInf(origin, 0) {
		origin = 0
	}
	return s.quantile(0.75, origin) - s.quantile(0.25, origin)
}

// Rank is the newest sample's rank from 1. Ties share the mean of their ranks.
func Rank(s *Sorted, newest float64) float64 {
	through := s.len()
	if !math.IsInf(newest, 1) {
		through = s.below(math.Nextafter(newest, math.Inf(1)))
	}
	return (float64(s.below(newest)) + 1 + float64(through)) / 2
}

// mad is the mean distance from the mean.
func mad(s *Sorted, _ float64) float64 {
	n, top := float64(s.len()), s.at(s.len()-1)
	if math.IsInf(top, 0) || math.IsInf(s.at(0), 0) {
		return nan
	}
	// The distances below the mean add up to as much as those above it.
	gap := s.shortfall(top, 0) / n
	if math.IsInf(gap, 0) {
		return nan
	}
	return 2 * s.shortfall(top, gap) / n
}

// MedianAD is the median distance from the median.
func MedianAD(s *Sorted, _ float64) float64 {
	n := s.len()
	k := (n - 1) / 2
	origin := s.at(k)
	half := float64((s.at(n/2) - origin) / 2)
	if isNaN(half) || math.IsInf(half, 0) {
		return nan
	}
	offset := func(i int) float64 { return s.at(i) - origin - half }

	// The k+1 samples nearest the median are neighbours. Find the first.
	first, limit := 0, n-k-1
	for first < limit {
		if mid := first + (limit-first)/2; -offset(mid) > offset(mid+k+1) {
			first = mid + 1
		} else {
			limit = mid
		}
	}
	last := first + k
	distance := max(math.Abs(offset(first)), math.Abs(offset(last)))
	if n%2 == 1 {
		return distance
	}
	next := math.Inf(1)
	if first > 0 {
		next = math.Abs(offset(first - 1))
	}
	if last+1 < n {
		next = min(next, math.Abs(offset(last+1)))
	}
	return between(distance, next, 0.5)
}

// quantile returns the quantile q of the samples, less origin.
func (s *Sorted) quantile(q, origin float64) float64 {
	last := s.len() - 1
	position := shareOf(q, last)
	if position >= float64(last) {
		return s.at(last) - origin
	}
	i := int(position)
	fraction := position - float64(i)
	if fraction == 0 {
		return s.at(i) - origin
	}
	lo, hi := s.neighbours(i)
	return between(lo-origin, hi-origin, fraction)
}

// between returns the point a fraction f of the way from lo to hi, 0 < f < 1.
func between(lo, hi, f float64) float64 {
	switch gap := hi - lo; {
	case lo == hi:
		return lo
	case f == 0.5 || gap > math.MaxFloat64:
		return float64((1-f)*lo) + float64(f*hi)
	default:
		return lo + float64(f*gap)
	}
}
