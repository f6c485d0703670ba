package offset

import (
	"fmt"
	"time"

	"github.com/braid/braid/event"
)

// Span is an [event.Span] that remembers its type. With neither flag, it was an
// [event.Index].
type Span struct {
	N        int64
	Duration bool
	Plain    bool // an int or an int64, which names no unit
}

// Of converts a span of any type.
func Of[S event.Span](s S) Span {
	span := Span{N: int64(s)}
	switch any(s).(type) {
	case time.Duration:
		span.Duration = true
	case int, int64:
		span.Plain = true
	}
	return span
}

// String is part of stages' names, and so of checkpoints. A plain number and an
// index read alike, so a program can change one for the other and resume.
func (s Span) String() string {
	if s.Duration {
		return time.Duration(s.N).String()
	}
	return fmt.Sprint(s.N)
}

// Fits reports why s cannot be measured on a stream of kind k. A plain 0 suits
// times, since it is the same in every unit.
func (s Span) Fits(k event.Kind) error {
	switch {
	case k == event.Positional && s.Duration:
		return fmt.Errorf("the duration %v needs a stream of times, but this one is positional", s)
	case k == event.Positional:
		return fmt.Errorf("the span %v needs an index, but the stream is positional", s)
	case k == event.Ticks && s.Duration:
		return fmt.Errorf("the duration %v needs a stream of times, but this one has ticks: give the source the option source.Times if its indexes are nanoseconds since 1970", s)
	case k == event.Times && s.Plain && s.N > 0:
		return fmt.Errorf("the span %v has no unit, but the stream has times: write a time.Duration, such as %s", s, likelyDuration(s.N))
	}
	return nil
}

// likelyDuration returns the Go expression that a plain number probably stands for.
func likelyDuration(n int64) string {
	switch d := time.Duration(n); {
	case d < time.Second:
		return fmt.Sprintf("%d*time.Second or %[1]d*time.Millisecond", n)
	case d%time.Second == 0: // as seconds it would be decades, so it does count nanoseconds
		return fmt.Sprintf("%d*time.Second", d/time.Second)
	}
	return fmt.Sprintf("%d*time.Nanosecond", n)
}
