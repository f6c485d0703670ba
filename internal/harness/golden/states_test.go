package golden

import (
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"sync"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// ledger is a user's state with every form of value that a checkpoint takes.
type ledger struct {
	mu      sync.Mutex
	once    sync.Once
	format  string `checkpoint:"-"`
	count   int    `checkpoint:"n"`
	total   *big.Int
	recent  []float64
	byValue map[int]*entry
	last    *entry
	when    time.Time
	from    netip.Addr
	err     error
	extra   any
	shape   fmt.Stringer
	mean    window.State[float64, float64]
}

type entry struct{ times int }

func (e *entry) String() string { return fmt.Sprint(e.times) }

type square struct{ side float64 }

func (s square) String() string { return fmt.Sprint(s.side * s.side) }

func newLedger(int) *ledger {
	mean, _ := window.RollingMean(3).New()
	return &ledger{format: "%v", total: new(big.Int), byValue: map[int]*entry{}, shape: square{}, mean: mean}
}

// book shows the ledger as it finds it, and then enters an event.
func book(state **ledger, e sample) (string, bool) {
	l := *state
	l.mu.Lock()
	defer l.mu.Unlock()
	l.once.Do(func() {})
	shown := fmt.Sprintf(l.format, []any{l.count, l.total, l.recent, len(l.byValue), l.last, l.when, l.from, l.err, l.extra, l.shape, l.mean.Step(0, e.Value)})
	n := int(e.Value)
	if l.byValue[n] == nil {
		l.byValue[n] = new(entry)
	}
	if l.last != nil {
		l.last.times++ // the map holds it too
	}
	l.count, l.last = l.count+1, l.byValue[n]
	l.total.Add(l.total, big.NewInt(int64(n)))
	l.recent = append(l.recent[max(len(l.recent)-2, 0):], e.Value)
	l.when, l.from = e.Index.Time().In(time.FixedZone("", 5400)), netip.AddrFrom4([4]byte{10, 0, 0, byte(n)})
	l.err, l.extra, l.shape = errors.New(l.from.String()), map[string]any{"n": e.Value}, square{e.Value}
	return shown, true
}

type trail struct {
	keep int `checkpoint:"-"`
	seen []float64
}

func (t *trail) Step(_ event.Index, x float64) string {
	t.seen = append(t.seen[max(len(t.seen)-t.keep+1, 0):], x)
	return fmt.Sprint(t.seen)
}

var lastThree = window.Define(window.Definition[float64, string]{
	Name: "LastThree",
	New:  func() window.Stepper[float64, string] { return &trail{keep: 3} },
})
