package monitor

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/braid/braid/stage"
)

// stageName is what a stage is called in the metrics and on the page.
type stageName struct {
	label    string // unique in its pipeline
	operator string // empty unless the user has named the stage
}

// nameStages gives each stage the user's name for it, or else its operator's. The user's names are
// given out first, so that they stay the same whatever is wired around them. A repeat gets a number.
func nameStages(stages stage.Snapshot) []stageName {
	names := make([]stageName, len(stages))
	var named, unnamed []int
	for i, s := range stages {
		names[i] = splitName(s.Name)
		if names[i].operator != "" {
			named = append(named, i)
		} else {
			unnamed = append(unnamed, i)
		}
	}
	taken := make(map[string]bool, len(stages))
	var repeats []int
	for _, i := range append(named, unnamed...) {
		if taken[names[i].label] {
			repeats = append(repeats, i)
		}
		taken[names[i].label] = true
	}
	last := map[string]int{}
	for _, i := range repeats {
		base := names[i].label
		for taken[names[i].label] {
			last[base] = max(last[base], 1) + 1
			names[i].label = base + " #" + strconv.Itoa(last[base])
		}
		taken[names[i].label] = true
	}
	return names
}

// splitName takes apart a [stage.Stats.Name], such as `Map "score"` or `Map #2`.
func splitName(name string) stageName {
	for i := range len(name) {
		if !strings.HasPrefix(name[i:], ` "`) {
			continue
		}
		if given, err := strconv.Unquote(name[i+1:]); err == nil {
			return stageName{label: validText(given), operator: validText(name[:i])}
		}
	}
	return stageName{label: validText(name)}
}

// validText writes the bytes that are not UTF-8 as \xff, since Prometheus refuses them.
func validText(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&b, `\x%02x`, s[0])
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}
