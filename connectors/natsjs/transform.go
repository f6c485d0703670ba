package natsjs

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// wildcardToken is a token of a transform's destination that repeats what a
// wildcard of its source matched.
var wildcardToken = regexp.MustCompile(`^(?:\$(\d+)|\{\{\s*[wW]ildcard\s*\((\d+)\)\s*\}\})$`)

// storedAs returns the subject under which the stream keeps what is published to
// a subject. They differ if the stream has a subject transform.
func (s *store) storedAs(subject string) (string, error) {
	transform := s.config.SubjectTransform
	if transform == nil || transform.Destination == "" {
		return subject, nil
	}
	matched, rest, ok := match(cmp.Or(transform.Source, ">"), subject)
	if !ok {
		return subject, nil
	}
	tokens := strings.Split(transform.Destination, ".")
	for i, token := range tokens {
		n := 0
		if groups := wildcardToken.FindStringSubmatch(token); groups != nil {
			n, _ = strconv.Atoi(groups[1] + groups[2]) // one of them is empty
		}
		switch {
		case token == ">":
			tokens[i] = rest
		case n >= 1 && n <= len(matched):
			tokens[i] = matched[n-1]
		case strings.HasPrefix(token, "{{"):
			return "", fmt.Errorf("stream %s has a subject transform with %s, and a topic can follow only wildcard(n) and >", s.config.Name, token)
		}
	}
	return strings.Join(tokens, "."), nil
}

// match returns what each * of a pattern, and its final >, match in a subject.
func match(pattern, subject string) (matched []string, rest string, ok bool) {
	wanted, tokens := strings.Split(pattern, "."), strings.Split(subject, ".")
	for i, want := range wanted {
		switch {
		case i >= len(tokens):
			return nil, "", false
		case want == ">":
			return matched, strings.Join(tokens[i:], "."), true
		case want == "*":
			matched = append(matched, tokens[i])
		case want != tokens[i]:
			return nil, "", false
		}
	}
	return matched, "", len(wanted) == len(tokens)
}
