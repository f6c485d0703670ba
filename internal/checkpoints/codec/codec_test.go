package codec_test

import (
	"container/list"
	"fmt"
	"io"
	"math"
	"math/big"
	"net/netip"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/queue"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/checkpoints/codec"
)

func roundTrip[T any](t *testing.T, saved, fresh *T) {
	t.Helper()
	require.NoError(t, codec.CheckFresh(fresh))
	data, err := codec.Marshal(saved)
	require.NoError(t, err)
	require.NoError(t, codec.Unmarshal(data, fresh))
}

type stamped struct {
	time.Time
	note string
}

type tree struct {
	kids []tree
	n    int8
}

type everything struct {
	flag    bool
	small   int16
	whole   int
	big     uint64
	wave    complex128
	text    string
	none    []int
	empty   []int
	units   []struct{}
	grid    [2][3]float32
	counts  map[string][]uint
	when    stamped
	zone    *time.Location
	address netip.Addr
	huge    *big.Int
	json    any
	err     error
	tree    tree
	waiting queue.FIFO[string]
}

func sample() *everything {
	zone := time.FixedZone("somewhere", 5400)
	v := &everything{
		flag: true, small: -3, whole: math.MinInt, big: math.MaxUint64, wave: 1 - 2i, text: "caf\xe9",
		none: nil, empty: []int{}, units: make([]struct{}, 3), grid: [2][3]float32{{1, 2, 3}, {4, 5, 6}},
		counts: map[string][]uint{"a": {1, 2}}, when: stamped{time.Unix(5, 6).In(zone), "kept"}, zone: time.UTC,
		address: netip.MustParseAddr("::1"), huge: new(big.Int).Lsh(big.NewInt(3), 200),
		json: map[string]any{"list": []any{1.5, "x", nil, true}}, err: io.EOF,
		tree: tree{kids: []tree{{n: 1}, {kids: []tree{{n: 2}}}}},
	}
	v.waiting.Push("first")
	return v
}

func TestEveryKindOfValueSurvives(t *testing.T) {
	var loaded everything
	roundTrip(t, sample(), &loaded)
	assert.Equal(t, sample(), &loaded)
}

func TestFloatsKeepTheirBits(t *testing.T) {
	bits := []uint64{1 << 63, 0x7ff8000000000123, 0x7ff0000000000001, 0xfff0000000000000, 1}
	for _, want := range bits {
		saved := struct{ x float64 }{math.Float64frombits(want)}
		loaded := struct{ x float64 }{7}
		roundTrip(t, &saved, &loaded)
		assert.Equal(t, want, math.Float64bits(loaded.x))
	}
}

func TestATimeKeepsItsZonesRules(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	require.NoError(t, err)
	winter := time.Date(2024, 1, 1, 12, 0, 0, 0, zone)
	var loaded time.Time
	roundTrip(t, &winter, &loaded)
	assert.Equal(t, "2024-07-01T12:00:00-04:00", loaded.AddDate(0, 6, 0).Format(time.RFC3339))
}

type counter struct {
	step func(int) int `checkpoint:"-"`
	n    int
}

func (c *counter) String() string { return fmt.Sprint(c.step(c.n)) }

func TestSettingsStayAsConstructed(t *testing.T) {
	type state struct {
		mu    sync.Mutex
		parts []fmt.Stringer
	}
	double := func(n int) int { return 2 * n }
	saved, loaded := state{parts: []fmt.Stringer{&counter{n: 21}}}, state{parts: []fmt.Stringer{&counter{step: double}}}
	saved.mu.Lock()
	roundTrip(t, &saved, &loaded)
	assert.Equal(t, "42", loaded.parts[0].String())
	assert.True(t, loaded.mu.TryLock())
}

func TestSharedPointersStayShared(t *testing.T) {
	type order struct{ next *order }
	type book struct {
		byID  map[int]*order
		queue []*order
	}
	saved := book{byID: map[int]*order{}}
	for id := range 100 {
		o := new(order)
		o.next = o
		saved.byID[id], saved.queue = o, append(saved.queue, o)
	}
	var loaded book
	roundTrip(t, &saved, &loaded)
	require.Len(t, loaded.queue, 100)
	for id, o := range loaded.queue {
		assert.Same(t, o, loaded.byID[id])
		assert.Same(t, o, o.next)
	}
}

func TestFieldsGoByName(t *testing.T) {
	data, err := codec.Marshal(&struct{ a, b int }{1, 2})
	require.NoError(t, err)
	var moved struct {
		b       int
		renamed int `checkpoint:"a"`
	}
	require.NoError(t, codec.Unmarshal(data, &moved))
	assert.Equal(t, []int{1, 2}, []int{moved.renamed, moved.b})

	err = codec.Unmarshal(data, new(struct{ a, c int }))
	assert.ErrorContains(t, err, "field b is gone")
}

func TestWhatWouldBeLostIsRefused(t *testing.T) {
	assert.ErrorContains(t, codec.Check[struct{ inner []struct{ f func() } }](), "field inner: field f: a func() cannot be saved")
	assert.ErrorContains(t, codec.Check[map[int]chan int](), "a chan int cannot be saved")
	assert.ErrorContains(t, codec.CheckFresh(new(queue.NewTimeline(untyped.TypeOf[func()]()))), "cannot be saved")
	assert.ErrorContains(t, codec.Check[*list.List](), "cannot be saved")
	assert.Error(t, codec.Check[struct{ m sync.Map }]())
	assert.ErrorContains(t, codec.Check[struct{ s fmt.Stringer }](), "starts as nil")

	var v any = counter{}
	_, err := codec.Marshal(&v)
	assert.ErrorContains(t, err, "holds a codec_test.counter")

	endless := make([]any, 1)
	endless[0] = endless
	_, err = codec.Marshal(&endless)
	assert.ErrorContains(t, err, "nested more than")
}

func TestATimelineKeepsItsOrder(t *testing.T) {
	saved, loaded := queue.NewTimeline(untyped.TypeOf[int]()), queue.NewTimeline(untyped.TypeOf[int]())
	for i := range 1000 {
		saved.Push(event.Index(7*i%13), unsafe.Pointer(new(i)))
		saved.Push(3, unsafe.Pointer(new(-i)))
	}
	roundTrip(t, &saved, &loaded)
	require.Equal(t, saved.Len(), loaded.Len())
	for i := range 2000 {
		_, want := saved.First()
		_, got := loaded.First()
		require.Equal(t, *(*int)(want), *(*int)(got), i)
		saved.Drop()
		loaded.Drop()
	}
}

func TestEveryPrefixIsRefused(t *testing.T) {
	data, err := codec.Marshal(sample())
	require.NoError(t, err)
	for n := range data {
		assert.Error(t, codec.Unmarshal(data[:n], new(everything)), n)
	}
}

// Whatever loads can be saved again, and nothing panics on the way.
func FuzzUnmarshal(f *testing.F) {
	data, err := codec.Marshal(sample())
	require.NoError(f, err)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		var v everything
		if codec.Unmarshal(data, &v) == nil {
			_, err := codec.Marshal(&v)
			require.NoError(t, err)
		}
	})
}
