package mqtt

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxText = 1<<16 - 1 // bytes in a string of the protocol

// Level makes any text fit to be one level of a topic. It escapes, as a URL does, the
// characters / + # $ %, and all that a broker may refuse. [net/url.PathUnescape] undoes it.
func Level(text string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError || forbidden(r) || strings.ContainsRune("/+#$%", r) {
			for i := range size {
				fmt.Fprintf(&b, "%%%02X", text[i])
			}
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

// forbidden reports whether a broker may close the connection over a character.
func forbidden(r rune) bool {
	return unicode.IsControl(r) || r >= 0xFDD0 && unicode.Is(unicode.Noncharacter_Code_Point, r)
}

// checkText checks a string of the protocol. paho would cut one that is too long.
func checkText(what, text string) error {
	switch {
	case len(text) > maxText:
		return fmt.Errorf("%s %.80q has %d bytes, and MQTT allows %d", what, text, len(text), maxText)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, forbidden):
		return fmt.Errorf("%s %.80q must be UTF-8 with no control character", what, text)
	}
	return nil
}

func checkTopic(topic string) error {
	if topic == "" || strings.ContainsAny(topic, "+#") {
		return fmt.Errorf("topic %.80q must not be empty or hold a wildcard: mqtt.Level escapes text for a topic", topic)
	}
	return checkText("topic", topic)
}

// checkFilters also refuses filters that overlap, since a broker may send a copy for each.
func checkFilters(filters []string) error {
	if len(filters) == 0 {
		return errors.New("the Subscription has no Topics")
	}
	var errs []error
	for i, filter := range filters {
		errs = append(errs, checkFilter(filter))
		for _, earlier := range filters[:i] {
			if overlap(unshared(earlier), unshared(filter)) {
				errs = append(errs, fmt.Errorf("topics %.80q and %.80q overlap, so a message could come twice", earlier, filter))
			}
		}
	}
	return errors.Join(errs...)
}

func checkFilter(filter string) error {
	levels := strings.Split(filter, "/")
	for i, level := range levels {
		wildcard := level == "+" || level == "#" && i == len(levels)-1
		if unshared(filter) == "" || !wildcard && strings.ContainsAny(level, "+#") {
			return fmt.Errorf("topic %.80q must not be empty, and may have + only as a whole level and # only as the last", filter)
		}
	}
	return checkText("topic", filter)
}

// unshared returns a filter without the $share/group/ of a shared subscription.
func unshared(filter string) string {
	if rest, shared := strings.CutPrefix(filter, "$share/"); shared {
		_, filter, _ = strings.Cut(rest, "/")
	}
	return filter
}

// selects reports whether a filter may have brought a message. A broker gives its own
// meaning to one that starts with $, so that may have brought any.
func selects(filter, topic string) bool {
	filter = unshared(filter)
	return strings.HasPrefix(filter, "$") || overlap(filter, topic)
}

// overlap reports whether some topic matches both filters.
func overlap(a, b string) bool {
	if strings.HasPrefix(a, "$") != strings.HasPrefix(b, "$") { // no wildcard matches a leading $
		return false
	}
	for {
		x, restA, moreA := strings.Cut(a, "/")
		y, restB, moreB := strings.Cut(b, "/")
		switch {
		case x == "#" || y == "#":
			return true
		case x != y && x != "+" && y != "+":
			return false
		case !moreA || !moreB: // a/# also matches a
			return moreA == moreB || restA+restB == "#"
		}
		a, b = restA, restB
	}
}
