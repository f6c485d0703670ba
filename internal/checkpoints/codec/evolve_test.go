package codec_test

import (
	"math"
	"reflect"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/internal/checkpoints/codec"
)

// evolved loads what was saved of an Old into a New, both as data and as a state.
func evolved[Old, New any](t *testing.T, old Old, fresh func() New, converters ...codec.Converter) (New, error) {
	with := &codec.Evolution{Converters: converters}
	asData, asState := fresh(), fresh()
	data, err := codec.Marshal(&old)
	require.NoError(t, err)
	errData := with.Unmarshal(data, &asData)
	data, err = codec.AppendState(nil, &old, codec.Survey(new(Old)))
	require.NoError(t, err)
	errState := with.UnmarshalState(data, &asState, codec.Survey(&asState))
	require.Equal(t, errData == nil, errState == nil, "%v, %v", errData, errState)
	if errData == nil {
		require.Equal(t, asData, asState)
	}
	return asState, errState
}

func TestFieldsAreAddedMovedAndWidenedAtAnyDepth(t *testing.T) {
	type leafBefore struct {
		n    int16
		next *leafBefore
	}
	type leafAfter struct {
		note string
		next *leafAfter
		n    int64
	}
	type before struct {
		list  []leafBefore
		byKey map[uint8]*leafBefore
		pair  [2]float32
	}
	type after struct {
		pair  [2]float64
		limit int
		byKey map[int]*leafAfter
		list  []leafAfter
	}
	old := before{[]leafBefore{{-1, &leafBefore{n: 2}}}, map[uint8]*leafBefore{255: {n: 3}}, [2]float32{0.1, 2}}
	got, err := evolved(t, old, func() after { return after{limit: 9} })
	require.NoError(t, err)
	assert.Equal(t, after{[2]float64{float64(float32(0.1)), 2}, 9, map[int]*leafAfter{255: {note: "", n: 3}}, []leafAfter{{n: -1, next: &leafAfter{n: 2}}}}, got)
}

func fits[Old, New any](t *testing.T, old Old) bool {
	_, err := evolved(t, old, zero[New])
	return err == nil
}

func TestOnlyANumberThatHoldsEveryOldOneIsWider(t *testing.T) {
	assert.True(t, fits[int32, float64](t, 1) && fits[uint32, int64](t, 1) && fits[int, int64](t, 1) && fits[uint8, uint](t, 1))
	assert.False(t, fits[int64, int32](t, 1) || fits[int64, float64](t, 1) || fits[int8, uint64](t, 1) || fits[uint64, int64](t, 1))
	assert.False(t, fits[float64, float32](t, 1) || fits[float32, int64](t, 1) || fits[int32, float32](t, 1) || fits[int, string](t, 1))
	got, err := evolved(t, uint32(math.MaxUint32), zero[int64])
	require.NoError(t, err)
	assert.EqualValues(t, uint32(math.MaxUint32), got)
}

func TestAMisfitListsEveryField(t *testing.T) {
	type inner struct {
		X string `checkpoint:"x"`
	}
	_, err := evolved(t, struct {
		a, b int
		c    struct{ x int }
	}{}, zero[struct {
		a int
		c inner
	}])
	var misfit *codec.Misfit
	require.ErrorAs(t, err, &misfit)
	assert.Equal(t, []string{"field b is gone", "field c: field x: it was saved as int, and is now string"}, misfit.Reasons)
}

func TestAMisfitNamesTheOneStructThatHasChanged(t *testing.T) {
	type euros struct{ Amount float64 }
	type cents struct{ Count int }
	_, err := evolved(t, struct {
		rows []euros
		last euros
	}{}, zero[struct {
		rows []cents
		last cents
	}])
	assert.ErrorContains(t, err, "the type codec_test.cents has changed: field Amount is gone")
	assert.NotContains(t, err.Error(), ";")
}

func TestAConverterActsWithinAValue(t *testing.T) {
	type euros struct{ amount float64 }
	type cents struct{ count int }
	toCents := codec.Converter{Old: reflect.TypeFor[euros](), New: reflect.TypeFor[cents](), Convert: func(from, to unsafe.Pointer) error {
		(*cents)(to).count = int((*euros)(from).amount * 100)
		return nil
	}}
	got, err := evolved(t, map[string][]euros{"a": {{1.5}, {2}}}, zero[map[string][]cents], toCents)
	require.NoError(t, err)
	assert.Equal(t, map[string][]cents{"a": {{150}, {200}}}, got)

	same, err := evolved(t, []cents{{7}}, zero[[]cents], toCents)
	require.NoError(t, err)
	assert.Equal(t, []cents{{7}}, same, "what is new already is left alone")
}
