package slide

// TailLoss returns the statistic that is minus the mean of the lowest share of the
// samples, or of the lowest one.
func TailLoss(share float64) Statistic {
	return func(s *Sorted, _ float64) float64 {
		k, sum := max(int(shareOf(share, s.len())), 1), 0.0
		for i := 0; i < k; {
			run := []float64{0}
			if s.zeros == 0 {
				run = s.root.from(i) // a leaf at a time
			} else {
				run[0] = s.at(i)
			}
			for _, x := range run[:min(len(run), k-i)] {
				sum += x
			}
			i += len(run)
		}
		return 0 - sum/float64(k)
	}
}

// UnderMedianAD returns a number that is not above [MedianAD], from the quartiles:
// fewer than half the samples lie between them, so at least half are as far from the
// median as the nearer one.
func UnderMedianAD(s *Sorted) float64 {
	n := s.len()
	if n < 3 {
		return 0
	}
	between := (n - 1) / 2
	low := (n - 2 - between) / 2
	const margin = 1 - 0x1p-40 // covers rounding
	return margin * min(s.at(between)-s.at(low), s.at(low+between+1)-s.at(n/2))
}
