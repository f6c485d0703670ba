package appendfile

import "fmt"

// migrate completes a mark that was saved before sinks had journals. Such a sink was
// the file's only writer, and summed the two ends of the whole file.
func (m *Mark) migrate() {
	if !m.Marked || m.Own.Name != "" {
		return
	}
	head := min(m.Length, sampleSize)
	m.Own = own{
		// Every run from this checkpoint must come to the same name.
		Name: fmt.Sprintf("%x-%x", m.Length, m.Sum),
		Head: span{0, head},
		Tail: span{max(head, m.Length-sampleSize), m.Length},
	}
}
