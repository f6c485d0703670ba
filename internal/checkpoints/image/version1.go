package image

// fromVersion1 completes an image of format 1. Its fields are among those of format 2, so
// the codec has loaded them. Its keyed states, whose layouts differ, are each a
// [codec.Successor].
func (m *Image) fromVersion1() {
	twins := map[string]int{}
	for i := range m.Stages {
		s := &m.Stages[i]
		twins[s.Name]++
		s.Label = Label(s.Name, s.Given, twins[s.Name])
		// It did not count events. One is enough to keep them from being dropped.
		if len(s.Own) > 0 {
			s.Held = 1
		}
		for j := range s.Inputs {
			s.Inputs[j].Count = int64(min(len(s.Inputs[j].Events), 1))
		}
	}
}
