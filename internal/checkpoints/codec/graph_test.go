package codec

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// node lets a generated type have cycles, which package reflect cannot make.
type node struct {
	N    int
	Next *node
	Kids []node
	Pair [2]int32
}

// randomType returns a type made of a few others, so that it has many places to alias.
func randomType(rng *rand.Rand) reflect.Type {
	types := []reflect.Type{reflect.TypeFor[int](), reflect.TypeFor[int32](), reflect.TypeFor[string](), reflect.TypeFor[node]()}
	pick := func() reflect.Type { return types[rng.IntN(len(types))] }
	structOf := func(n int) reflect.Type {
		var fields []reflect.StructField
		for i, letter := range rng.Perm(n) {
			t := pick()
			if i%2 == 1 {
				t = []func(reflect.Type) reflect.Type{reflect.PointerTo, reflect.SliceOf}[rng.IntN(2)](t)
			}
			fields = append(fields, reflect.StructField{Name: string(rune('A' + letter)), Type: t})
		}
		return reflect.StructOf(fields)
	}
	for range 5 {
		types = append(types, []func() reflect.Type{
			func() reflect.Type { return reflect.PointerTo(pick()) },
			func() reflect.Type { return reflect.SliceOf(pick()) },
			func() reflect.Type { return reflect.ArrayOf(1+rng.IntN(3), pick()) },
			func() reflect.Type { return reflect.MapOf(types[0], pick()) },
			func() reflect.Type { return structOf(1 + rng.IntN(3)) },
		}[rng.IntN(5)]())
	}
	return structOf(8)
}

// program is some states of one type, which it changes at random.
type program struct {
	states []reflect.Value
	rng    *rand.Rand
}

// spot is a value that the states reach. One in a map is changed through a copy.
type spot struct {
	reflect.Value
	inMap bool
	store func()
}

// look lists what the states reach, and notes what it finds, with a number for each address.
func (p *program) look(note func(format string, values ...any)) (spots []spot) {
	type visit struct {
		at  unsafe.Pointer
		typ reflect.Type
		len int
	}
	numbers := map[visit]int{}
	var walk func(s spot)
	walk = func(s spot) {
		spots = append(spots, s)
		switch s.Kind() {
		case reflect.Struct:
			for i := range s.NumField() {
				walk(spot{s.Field(i), s.inMap, s.store})
			}
			return
		case reflect.Array:
			for i := range s.Len() {
				walk(spot{s.Index(i), s.inMap, s.store})
			}
			return
		case reflect.Int, reflect.Int32, reflect.String:
			note("%v ", s.Value)
			return
		}
		v := visit{s.UnsafePointer(), s.Type(), 0}
		if s.Kind() == reflect.Slice {
			v.len = s.Len()
			note("[%d:%d]", s.Len(), s.Cap())
		}
		number, seen := numbers[v]
		if s.IsNil() || s.Kind() == reflect.Slice && s.Cap() == 0 {
			note("nil=%t ", s.IsNil())
			return
		}
		if seen {
			note("#%d ", number)
			return
		}
		numbers[v] = len(numbers) + 1
		switch s.Kind() {
		case reflect.Pointer:
			walk(spot{Value: s.Elem()})
		case reflect.Slice:
			for i := range s.Len() {
				walk(spot{Value: s.Index(i)})
			}
		default:
			keys := s.MapKeys()
			slices.SortFunc(keys, func(a, b reflect.Value) int { return int(a.Int() - b.Int()) })
			for _, key := range keys {
				value := addressable(s.MapIndex(key)).Elem()
				note("%v:", key)
				walk(spot{value, true, func() { s.SetMapIndex(key, value) }})
			}
		}
	}
	for _, state := range p.states {
		walk(spot{Value: state})
	}
	return spots
}

// change makes one random change: it writes, allocates, appends, cuts or aliases.
func (p *program) change() {
	spots := p.look(func(string, ...any) {})
	s := spots[p.rng.IntN(len(spots))]
	other := func(fits func(spot) bool) (found spot, ok bool) {
		fitting := slices.DeleteFunc(slices.Clone(spots), func(o spot) bool { return !fits(o) })
		if len(fitting) == 0 {
			return spot{}, false
		}
		return fitting[p.rng.IntN(len(fitting))], true
	}
	t, choice := s.Type(), p.rng.IntN(4)
	switch kind := s.Kind(); {
	case kind == reflect.Int || kind == reflect.Int32:
		s.SetInt(p.rng.Int64N(1000))
	case kind == reflect.String:
		s.SetString(fmt.Sprint(p.rng.IntN(1000)))
	case choice == 0:
		twin, _ := other(func(o spot) bool { return o.Type() == t })
		s.Set(twin.Value)
	case kind == reflect.Pointer && choice == 1:
		s.Set(reflect.New(t.Elem()))
	case kind == reflect.Pointer:
		if to, ok := other(func(o spot) bool { return o.Type() == t.Elem() && !o.inMap }); ok {
			s.Set(to.Addr())
		}
	case kind == reflect.Slice && choice == 1:
		isRun := func(o spot) bool {
			return (o.Kind() == reflect.Slice || o.Kind() == reflect.Array && !o.inMap) && o.Type().Elem() == t.Elem()
		}
		whole, _ := other(isRun)
		from := p.rng.IntN(whole.Len() + 1)
		s.Set(whole.Slice(from, from+p.rng.IntN(whole.Len()-from+1)))
	case kind == reflect.Slice:
		s.Set(reflect.Append(s.Value, reflect.Zero(t.Elem())))
	case kind == reflect.Map && s.IsNil():
		s.Set(reflect.MakeMap(t))
	case kind == reflect.Map:
		s.SetMapIndex(reflect.ValueOf(p.rng.IntN(4)), reflect.Zero(t.Elem()))
	}
	if s.store != nil {
		s.store()
	}
}

// play makes some changes, which depend only on the seed and on what the states hold.
func (p *program) play(seed uint64, changes int) string {
	p.rng = rand.New(rand.NewPCG(seed, 1))
	for range changes {
		p.change()
	}
	var b strings.Builder
	p.look(func(format string, values ...any) { fmt.Fprintf(&b, format, values...) })
	return b.String()
}

// Any state, however its parts share memory with each other and with the initial state,
// behaves after a restart as it would have without.
func TestRandomStatesBehaveTheSame(t *testing.T) {
	const seeds = 200
	for seed := range uint64(seeds) {
		typ := randomType(rand.New(rand.NewPCG(seed, 0)))
		p := planFor(typ)
		wire := func() (*program, unsafe.Pointer, *Initial) {
			state := reflect.New(typ)
			run := &program{states: []reflect.Value{state.Elem()}}
			run.play(seed, int(seed%3)*30)
			return run, state.UnsafePointer(), surveyWhole(p, state.UnsafePointer())
		}
		unbroken, at, initial := wire()
		resumed := unbroken
		for restart := range uint64(3) {
			want := unbroken.play(seed+100*restart, 40)
			if resumed != unbroken {
				require.Equal(t, want, resumed.play(seed+100*restart, 40), "seed %d, type %v", seed, typ)
			}
			data, err := encode(nil, func(e *Encoder) { e.putState(p, at, initial.start()) })
			require.NoError(t, err, "seed %d", seed)
			resumed, at, initial = wire()
			require.NoError(t, new(Evolution).Decode(data, func(d *Decoder) { d.getState(p, at, initial.start(), nil) }), "seed %d", seed)
			require.Equal(t, want, resumed.play(0, 0), "seed %d, type %v", seed, typ)

			// Damage gives an error, and no panic.
			_, spare, spareInitial := wire()
			require.Error(t, new(Evolution).Decode(data[:int(seed)%len(data)], func(d *Decoder) { d.getState(p, spare, spareInitial.start(), nil) }))
		}
	}
}

// The states of several keys stay joined where they were, or are refused when they are saved.
func TestRandomKeysBehaveTheSameOrAreRefused(t *testing.T) {
	const seeds = 150
	refused := 0
	for seed := range uint64(seeds) {
		typ := randomType(rand.New(rand.NewPCG(seed, 0)))
		p, initial := planFor(typ), new(Initial)
		wire := func() *program {
			return &program{states: []reflect.Value{reflect.New(typ).Elem(), reflect.New(typ).Elem(), reflect.New(typ).Elem()}}
		}
		unbroken, resumed := wire(), wire()
		unbroken.play(seed, 50)
		data, err := encode(nil, func(e *Encoder) {
			for _, state := range unbroken.states {
				e.putState(p, state.Addr().UnsafePointer(), initial.start())
			}
		})
		if err != nil {
			require.ErrorContains(t, err, "points into another key's state", "seed %d", seed)
			refused++
			continue
		}
		require.NoError(t, new(Evolution).Decode(data, func(d *Decoder) {
			for _, state := range resumed.states {
				d.getState(p, state.Addr().UnsafePointer(), initial.start(), nil)
			}
		}), "seed %d", seed)
		require.Equal(t, unbroken.play(seed+1, 60), resumed.play(seed+1, 60), "seed %d, type %v", seed, typ)
	}
	require.Less(t, refused, seeds-25, "too few were compared")
}
