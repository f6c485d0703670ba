package operators_test

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

type quiets = stage.Stream[event.Keyed[string, Quiet]]

// heard has an event for each letter, which is its key.
func heard(p pipeline, letters string, index ...event.Index) stage.Stream[event.Keyed[string, int]] {
	return KeyBy(source.Indexed(p, strings.Split(letters, ""), index), func(key string) (string, int) { return key, 0 })
}

func TestSilence(t *testing.T) {
	for _, c := range []struct {
		name, letters string
		index         []event.Index
		expect        []string
		option        Option
		want          string
	}{
		{"exactly the span is no silence", "aaa", []event.Index{0, 5, 10}, nil, Option{}, ""},
		{"once, however long", "abbba", []event.Index{0, 4, 8, 12, 13}, nil, Option{}, "5:{a {true 0}} 13:{a {false 0}}"},
		{"again after a return", "aaa", []event.Index{0, 6, 20}, nil, Option{}, "5:{a {true 0}} 6:{a {false 0}} 11:{a {true 6}} 20:{a {false 6}}"},
		{"ties in order of arrival", "bac", []event.Index{0, 0, 9}, nil, Option{}, "5:{b {true 0}} 5:{a {true 0}}"},
		{"expected from the first event", "aax", []event.Index{100, 104, 108}, []string{"x", "a", "x"}, Option{}, "105:{x {true 100}} 108:{x {false 100}}"},
		{"expected from an origin", "a", []event.Index{100}, []string{"a"}, Origin(50), "55:{a {true 50}} 100:{a {false 50}}"},
		{"not before the origin", "abb", []event.Index{0, 52, 56}, nil, Origin(50), "55:{a {true 50}}"},
		{"forgotten", "aba", []event.Index{0, 20, 21}, nil, ExpireAfter(20), "5:{a {true 0}}"},
		{"no events", "", nil, []string{"a"}, Origin(0), ""},
		{"the ends of the range", "aab", []event.Index{lowest, highest - 1, highest}, nil, Option{},
			"-9223372036854775803:{a {true -9223372036854775808}} 9223372036854775806:{a {false -9223372036854775808}}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			gives(t, c.want, func(p pipeline) quiets { return Silence(heard(p, c.letters, c.index...), 5, c.expect, c.option) })
		})
	}
}

func TestSilenceOfEachKeyAlone(t *testing.T) {
	equalsEachKeyAlone(t,
		func(s floats) stage.Stream[event.Keyed[int, Quiet]] { return Silence(byKey(s), 8, nil) },
		func(key int, s floats) stage.Stream[Quiet] {
			return Map(Silence(byKey(only(key, s)), 8, nil), func(v event.Keyed[int, Quiet]) Quiet { return v.Value })
		})
}

func TestSilenceNeedsNoEventToNotice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		f := newFeed[event.Keyed[string, int]](p)
		got := news(Silence(f.Stream, 5, []string{"a"}, Origin(0)))
		defer start(t, p)()
		f.advance(5)
		assert.Empty(t, got())
		f.advance(6)
		assert.Equal(t, "5:{a {true 0}}", got())
		f.advance(100)
		assert.Empty(t, got())
		f.emit(100, event.Keyed[string, int]{Key: "a"})
		assert.Equal(t, "100:{a {false 0}}", got())
	})
}

func TestExpectedKeysCountTowardTheLimit(t *testing.T) {
	fails(t, func(p pipeline) quiets { return Silence(heard(p, "a", 1), 5, []string{"x", "y"}, MaxKeys(2)) }, `the key "a" is one more`)
}
