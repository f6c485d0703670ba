package layout_test

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/internal/layout"
)

type small struct {
	I8  int8
	U16 uint16
	F32 float32
}

type everything struct {
	small
	I     int
	U     uint
	Wait  time.Duration
	Flag  bool
	Text  string
	When  time.Time
	Rows  [][]float64
	Maybe *small
	None  struct{}
}

var full = everything{
	small{-128, 65535, 0.1}, math.MinInt, math.MaxUint, -1, true, "a.>\r\n\xff", time.Date(9999, 1, 2, 3, 4, 5, 6, time.UTC),
	[][]float64{{1, 2}, nil, {3}}, &small{}, struct{}{},
}

func of[T any](t *testing.T) *layout.Layout[T] {
	l, err := layout.Of[T]()
	require.NoError(t, err)
	return l
}

func TestRoundTripLeavesEarlierValuesAlone(t *testing.T) {
	l := of[everything](t)
	other := everything{Rows: [][]float64{{7}}, Maybe: &small{I8: 1}}
	var v everything
	var got []everything
	want := []everything{full, other, {}}
	for _, w := range want {
		require.NoError(t, l.Decoder()(l.Append(nil, &w), &v))
		got = append(got, v)
	}
	assert.Equal(t, want, got)
}

func TestMoreStringsThanAreRemembered(t *testing.T) {
	l := of[string](t)
	decode := l.Decoder()
	for i := range 20_000 {
		want, got := strings.Repeat(strconv.Itoa(i%5000), 1+i%25), ""
		require.NoError(t, decode(l.Append(nil, &want), &got))
		require.Equal(t, want, got)
	}
}

func TestFloatsKeepTheirBits(t *testing.T) {
	l := of[float64](t)
	for _, bits := range []uint64{1 << 63, 0x7ff8000000000123, 0xfff0000000000000, 1} {
		var got float64
		require.NoError(t, l.Decoder()(l.Append(nil, new(math.Float64frombits(bits))), &got))
		assert.Equal(t, bits, math.Float64bits(got))
	}
}

func TestTheFormatIsFixed(t *testing.T) {
	type value struct {
		N    int
		Text string
		List []int16
		Flag *bool
		When time.Time
	}
	l := of[value](t)
	assert.Equal(t, "{N:int,Text:string,List:[]int16,Flag:*bool,When:time}", l.String())
	assert.Equal(t, "\xfe\xff\xff\xff\xff\xff\xff\xff"+"\x02ab"+"\x01\x02\x01"+"\x01\x00"+"\x05\x00\x00\x00\x00\x00\x00\x00\x06\x00\x00\x00",
		string(l.Append(nil, &value{-2, "ab", []int16{0x102}, new(false), time.Unix(5, 6)})))
}

func TestDamagedBytesAreRefused(t *testing.T) {
	l := of[everything](t)
	data := l.Append(nil, &full)
	for n := range data {
		assert.Error(t, l.Decoder()(data[:n], new(everything)), "%d bytes", n)
	}
	assert.Error(t, l.Decoder()(append(data, 0), new(everything)))
	assert.Error(t, of[bool](t).Decoder()([]byte{2}, new(bool)))
	assert.Error(t, of[*bool](t).Decoder()([]byte{2}, new(*bool)))
	assert.Error(t, of[[]int](t).Decoder()([]byte("\xff\xff\xff\xff\xff\xff\x7f"), new([]int)))
}

func refusal[T any]() error {
	_, err := layout.Of[T]()
	return err
}

func TestTypesWithNoLayout(t *testing.T) {
	type node struct{ Next *node }
	assert.ErrorContains(t, refusal[node](), "contains itself")
	assert.ErrorContains(t, refusal[struct{ M map[int]int }](), "type map[int]int has no built-in encoding")
	assert.ErrorContains(t, refusal[any](), "no built-in encoding")
	assert.ErrorContains(t, refusal[[]struct{}](), "no built-in encoding")
	assert.ErrorContains(t, refusal[struct{ _ int }](), "field _ of type")
}
