package codec_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"
	_ "time/tzdata"
	"unique"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/internal/checkpoints/codec"
)

// save wires a state, changes it and saves it.
func save[S any](wire func() S, change func(*S)) ([]byte, error) {
	state := new(wire())
	initial := codec.Survey(state)
	if err := codec.CheckState(state, initial); err != nil {
		return nil, err
	}
	change(state)
	return codec.AppendState(nil, state, initial)
}

// restart returns the changed state as a second process has it.
func restart[S any](t *testing.T, wire func() S, change func(*S)) *S {
	t.Helper()
	data, err := save(wire, change)
	require.NoError(t, err)
	state := new(wire())
	require.NoError(t, new(codec.Evolution).UnmarshalState(data, state, codec.Survey(state)))
	return state
}

func refusal[S any](wire func() S, change func(*S)) error {
	_, err := save(wire, change)
	return err
}

func zero[S any]() (s S) { return s }

type tariff struct {
	name string
	fees []int
}

func TestTheProgramsMemoryIsNotWritten(t *testing.T) {
	var table map[string]*tariff
	fee := 0
	wire := func() *tariff {
		table = map[string]*tariff{"free": {"free", []int{fee}}, "pro": {"pro", []int{99}}}
		return table["free"]
	}
	moved := restart(t, wire, func(now **tariff) { *now = table["pro"] })
	assert.Equal(t, &tariff{"pro", []int{99}}, *moved)
	assert.Equal(t, &tariff{"free", []int{0}}, table["free"])

	stayed := restart(t, wire, func(**tariff) {})
	assert.Same(t, table["free"], *stayed)

	deployed := restart(t, wire, func(**tariff) { fee = 5 })
	assert.Equal(t, []int{0}, (*deployed).fees, "the state has what was saved")
	assert.Equal(t, []int{5}, table["free"].fees, "and the program what it was deployed with")
}

func TestWhatTheRunWroteIsLoadedWhereTheProgramSeesIt(t *testing.T) {
	type state struct {
		mu     *sync.Mutex
		counts map[string]int
		began  int
	}
	var seen state
	starts := 0
	loaded := restart(t, func() state {
		starts++
		seen = state{new(sync.Mutex), map[string]int{"old": 1}, starts}
		return seen
	}, func(s *state) {
		s.mu.Lock()
		delete(s.counts, "old")
		s.counts["new"] = 2
	})
	assert.Equal(t, map[string]int{"new": 2}, seen.counts)
	assert.Equal(t, 1, loaded.began)
	assert.Same(t, seen.mu, loaded.mu)
	assert.True(t, loaded.mu.TryLock())
}

type position interface{ shares() int }
type long struct{ n int }
type short struct{ n int }

func (p long) shares() int   { return p.n }
func (p *short) shares() int { return -p.n }

func TestAnInterfaceKeepsItsType(t *testing.T) {
	type state struct {
		now   position
		past  []position
		kinds []position `checkpoint:"-"`
	}
	sell := func(s *state) { s.now, s.past = &short{7}, []position{long{1}, &short{2}} }
	loaded := restart(t, func() state { return state{now: long{}, kinds: []position{new(short)}} }, sell)
	assert.Equal(t, []position{&short{7}, long{1}, &short{2}}, append([]position{loaded.now}, loaded.past...))

	assert.ErrorContains(t, refusal(func() state { return state{now: long{}} }, sell),
		"at state.now: a codec_test.position holds a *codec_test.short, which could not be made again")
}

func TestSettingsComeBackOrAreRefused(t *testing.T) {
	type account struct {
		limit int    `checkpoint:"-"`
		buf   []byte `checkpoint:"-,scratch"`
		used  int
	}
	type state struct {
		byName map[string]account
		a, b   *account
		list   []account
	}
	wire := func() state {
		return state{map[string]account{"x": {limit: 10}}, &account{limit: 1}, &account{limit: 2}, []account{{limit: 3}, {limit: 4}}}
	}
	loaded := restart(t, wire, func(s *state) {
		s.byName["x"], s.byName["y"] = account{limit: 10, used: 5}, account{buf: []byte("lost")}
		s.a, s.b = s.b, s.a
		s.list = append(s.list, account{used: 6})
	})
	assert.Equal(t, &state{
		map[string]account{"x": {limit: 10, used: 5}, "y": {}}, &account{limit: 2}, &account{limit: 1},
		[]account{{limit: 3}, {limit: 4}, {used: 6}},
	}, loaded)

	assert.ErrorContains(t, refusal(wire, func(s *state) { s.byName["y"] = account{limit: 20} }), "at state.byName[y].limit: it is left out")
	assert.ErrorContains(t, refusal(wire, func(s *state) { s.a = &account{limit: 20} }), "at state.a.limit: it is left out")
	assert.ErrorContains(t, refusal(wire, func(s *state) { s.list[0], s.list[1] = s.list[1], s.list[0] }), "at state.list[0].limit")
}

func TestTypesOfTheStandardLibraryWork(t *testing.T) {
	type state struct {
		ran, notYet sync.Once
		text        strings.Builder
		name        unique.Handle[string]
	}
	loaded := restart(t, func() *state { return new(state) }, func(p **state) {
		(*p).ran.Do(func() {})
		(*p).text.WriteString("so ")
		(*p).name = unique.Make("ann")
	})
	s := *loaded
	s.ran.Do(func() { s.text.WriteString("again ") })
	s.notYet.Do(func() { s.text.WriteString("far") })
	assert.Equal(t, "so far", s.text.String())
	assert.True(t, s.name == unique.Make("ann"))
}

func TestAOnceThatMadeWhatIsLeftOutIsRefused(t *testing.T) {
	type state struct {
		once  sync.Once
		cache map[int]int `checkpoint:"-"`
	}
	err := refusal(func() *state { return new(state) }, func(s **state) { (*s).once.Do(func() { (*s).cache = map[int]int{} }) })
	assert.ErrorContains(t, err, "at state.cache: it is left out, but the sync.Once beside it has run")
}

var errDeclined = errors.New("declined")

type statusError struct{ code int }

func (e statusError) Error() string { return fmt.Sprint("status ", e.code) }

func TestErrorsGiveTheSameAnswers(t *testing.T) {
	type state struct {
		wrapped, missing, standard, listed, late error
		known                                    []error `checkpoint:"-"`
	}
	_, missing := os.Open(t.TempDir() + "/none")
	listed := errors.New("listed")
	wire := func() state { return state{known: []error{listed}} }
	first := restart(t, wire, func(s *state) {
		s.wrapped = fmt.Errorf("paying: %w", errors.Join(errDeclined, statusError{402}))
		s.late = &net.OpError{Op: "dial", Addr: &net.TCPAddr{}, Err: os.ErrDeadlineExceeded}
		s.missing, s.standard, s.listed = missing, io.EOF, listed
	})
	for _, s := range []*state{first, restart(t, wire, func(s *state) { *s = *first })} {
		assert.EqualError(t, s.wrapped, "paying: declined\nstatus 402")
		assert.ErrorIs(t, s.wrapped, errDeclined)
		assert.NotErrorIs(t, s.wrapped, listed)
		status, _ := errors.AsType[statusError](s.wrapped)
		assert.Equal(t, 402, status.code)
		assert.ErrorIs(t, s.missing, fs.ErrNotExist)
		assert.NotErrorIs(t, s.missing, fs.ErrExist)
		path, _ := errors.AsType[*fs.PathError](s.missing)
		assert.Equal(t, "open", path.Op)
		var timeout net.Error
		assert.True(t, errors.As(s.late, &timeout) && timeout.Timeout())
		assert.Same(t, io.EOF, s.standard)
		assert.Same(t, listed, s.listed)
	}
}

func newYork(t *testing.T) *time.Location {
	zone, err := time.LoadLocation("America/New_York") // a new copy each time
	require.NoError(t, err)
	return zone
}

func TestAMapsKeysAreFoundAgainOrRefused(t *testing.T) {
	type state struct {
		zone *time.Location `checkpoint:"-"`
		days map[time.Time]int
	}
	day := func(zone *time.Location) time.Time { return time.Date(2026, 1, 5, 0, 0, 0, 0, zone) }
	wire := func() state { return state{newYork(t), map[time.Time]int{}} }
	zones := func(s *state) []*time.Location {
		return []*time.Location{s.zone, time.UTC, time.Local, time.FixedZone("", 3600)}
	}
	loaded := restart(t, wire, func(s *state) {
		for i, zone := range zones(s) {
			s.days[day(zone)] = i + 1
		}
	})
	for i, zone := range zones(loaded) {
		assert.Equal(t, i+1, loaded.days[day(zone)], zone)
	}

	assert.ErrorContains(t, refusal(wire, func(s *state) { s.days[day(newYork(t))] = 1 }), "compares the zone of a time by its address")
	assert.ErrorContains(t, refusal(zero[map[error]int], func(m *map[error]int) { *m = map[error]int{errDeclined: 1} }), "key by its text")
	assert.ErrorContains(t, refusal(zero[map[*int]int], func(m *map[*int]int) { *m = map[*int]int{new(1): 1} }), "key by a name or a number")
}

func TestAFixedZoneStaysFixed(t *testing.T) {
	winter := time.Date(2026, 1, 5, 12, 0, 0, 0, time.FixedZone("CET", 3600))
	loaded := restart(t, zero[time.Time], func(t *time.Time) { *t = winter })
	assert.Equal(t, "2026-07-05 12:00:00 +0100 CET", loaded.AddDate(0, 6, 0).String())
}

func TestKeysAreTheSameAfterARestartOrRefused(t *testing.T) {
	type key struct {
		days [2]time.Time
		more any
	}
	canonical, now := codec.Canonical[key](), time.Now()
	fresh := func() key { return key{[2]time.Time{now, now.In(newYork(t))}, now.In(time.FixedZone("IST", 19800))} }
	var loaded key
	roundTrip(t, new(fresh()), &loaded)
	assert.True(t, canonical(fresh()) == loaded)
	assert.False(t, canonical(key{more: now.UTC()}) == canonical(key{more: now.In(newYork(t))}))
	assert.Nil(t, codec.Canonical[string]())

	assert.NoError(t, errors.Join(codec.CheckKey(reflect.TypeFor[key]()), codec.CheckKey(reflect.TypeFor[netip.Addr]()), codec.CheckKey(reflect.TypeFor[netip.AddrPort]())))
	assert.ErrorContains(t, codec.CheckKey(reflect.TypeFor[struct{ err error }]()), "key by its text")
	assert.ErrorContains(t, codec.CheckKey(reflect.TypeFor[[1]*int]()), "compared by its address")
	assert.ErrorContains(t, codec.CheckKey(reflect.TypeFor[struct {
		n int `checkpoint:"-"`
	}]()), "without its field n")
}

// bits is saved by its own methods, which write to what it holds.
type bits struct{ words []byte }

func (b *bits) MarshalBinary() ([]byte, error) { return b.words, nil }

func (b *bits) UnmarshalBinary(data []byte) error {
	b.words = append(b.words[:0], data...)
	return nil
}

func TestUnmarshalBinaryGetsMemoryOfItsOwn(t *testing.T) {
	shared := []byte("none")
	loaded := restart(t, func() bits { return bits{shared} }, func(b *bits) { b.words = []byte("some") })
	assert.Equal(t, []string{"some", "none"}, []string{string(loaded.words), string(shared)})
}

func TestASumFollowsValuesAndNotAddresses(t *testing.T) {
	type row struct {
		self *row
		tags map[string]*int
	}
	rows := func(last int) (all []*row) {
		shared := new(1)
		for i := range 50 {
			r := &row{tags: map[string]*int{"a": shared, "b": new(i), "c": shared}}
			r.self = r
			all = append(all, r)
		}
		*all[49].tags["b"] = last
		return all
	}
	sum := func(rows []*row) (sum uint32) {
		var summer codec.Summer
		for i := range rows {
			sum = summer.Add(sum, &rows[i])
		}
		return sum
	}
	assert.Equal(t, sum(rows(1)), sum(rows(1)))
	assert.NotEqual(t, sum(rows(1)), sum(rows(2)))
}

// counted counts how often it is read.
type counted struct{ reads *int }

func (c *counted) MarshalBinary() ([]byte, error) { *c.reads++; return make([]byte, 1<<20), nil }
func (c *counted) UnmarshalBinary([]byte) error   { return nil }

func TestASumReadsWhatValuesShareOnce(t *testing.T) {
	type guarded struct {
		mu   *sync.Mutex
		data counted
	}
	type row struct {
		shared *counted
		book   *guarded
	}
	reads := 0
	shared, book := &counted{&reads}, &guarded{new(sync.Mutex), counted{&reads}}
	var summer codec.Summer
	for range 10_000 {
		summer.Add(0, new(&row{shared, book}))
	}
	assert.Equal(t, 1, reads)
}

func TestAStateKeepsItsConstantsThoughItStartsWithTheTime(t *testing.T) {
	type state struct {
		began  int
		counts map[string]int
		now    *tariff
		all    []*tariff `checkpoint:"-"`
	}
	starts := 0
	var wired state
	loaded := restart(t, func() state {
		starts++
		wired = state{starts, map[string]int{}, nil, []*tariff{{name: "free"}, {name: "pro"}}}
		return wired
	}, func(s *state) { s.now = s.all[1] })
	loaded.counts["a"]++
	assert.Equal(t, 1, wired.counts["a"])
	assert.Same(t, wired.all[1], loaded.now)
}

func TestASettingThatHasMovedIsRefused(t *testing.T) {
	type rule struct {
		name  string
		match *strings.Replacer `checkpoint:"-"`
	}
	wire := func() []rule { return []rule{{"a", strings.NewReplacer()}, {"b", strings.NewReplacer()}} }
	assert.ErrorContains(t, refusal(wire, func(rules *[]rule) { *rules = append((*rules)[:0], (*rules)[1]) }), "at state[0].match: it is left out")
}
