package slide

// TailLoss returns the statistic that is minus the mean of the lowest share of the
// samples, or of the lowest one.
func TailLoss(share float64) Statistic {
	return func(s *Sorted, _ float64) float64 {
		k, sum := max(int(share*float64(s.len())), 1), 0.0
		for i := range k {
			sum += s.at(i)
		}
		return 0 - sum/float64(k)
	}
}
