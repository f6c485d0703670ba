package stage_test

import (
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestExplainNamesASilentSource(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		btc, a := newFeed(p, source.Times())
		eth, b := newFeed(p, source.Times(), source.DropLate())
		sink.Discard(operators.CombineLatest([]stage.Stream[float64]{floats(a.Named("btc")), floats(b.Named("eth"))}))
		assert.Equal(t, "the pipeline has not started", p.Explain())
		wait := start(t, p)
		open := 9*time.Hour + 30*time.Minute
		btc.send(after(open), 1)
		pass(1500 * time.Millisecond)
		assert.Equal(t, `CombineLatest waits for input 1 (source "eth"), silent for 1.5s with no event yet`, p.Explain())
		eth.send(after(open+time.Second), 1)
		pass(12 * time.Second)
		btc.send(after(open+13*time.Second), 1)
		assert.Equal(t, `CombineLatest waits for input 1 (source "eth"), silent for 12s at 09:30:01`, p.Explain())
		eth.send(after(0), 1)
		assert.Equal(t, `CombineLatest waits for input 1 (source "eth"), silent for 0s at 09:30:01 (late events: 1)`, p.Explain())
		p.Drain()
		require.NoError(t, wait())
		assert.Equal(t, "the pipeline has finished", p.Explain())
	})
}

func TestExplainNamesTheSilentSourceThatHoldsAnotherBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small()
		f, s := newFeed(p)
		sink.Discard(operators.Merge(counting(p, long), s))
		start(t, p)
		f.send(40, 0)
		pass(time.Minute)
		assert.Equal(t, "Merge waits for input 1 (source Chan), silent for 1m0s at index 40", p.Explain())
	})
}

func TestExplainNamesASlowSink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small()
		_, silent := newFeed(p)
		sink.Discard(silent)
		s := operators.Map(counting(p, long).Named("trades"), same)
		sink.Discard(s)
		recordSlowly(s.ReadBy("database"), time.Hour)
		start(t, p)
		pass(30 * time.Second)
		assert.Equal(t, `sink "database" has been busy for 30s with 32 events queued, and holds back source "trades"`, p.Explain())
	})
}

func TestExplainNamesAStuckCall(t *testing.T) {
	for _, workers := range []int{1, 4} {
		bubble(t, strconv.Itoa(workers), func(t *testing.T) {
			p := small()
			f, s := newFeed(p)
			sink.Discard(stage.Workers(s, stage.Spec{Name: "Ask"}, workers, slowAt(1, new(atomic.Int64))))
			start(t, p)
			f.send(1, 1)
			pass(time.Minute)
			f.send(2, 2)
			assert.Contains(t, p.Explain(), "Ask has been busy for 1m0s")
			pass(time.Hour)
			assert.Equal(t, "Ask waits for source Chan, silent for 1h0m0s at index 2", p.Explain())
		})
	}
}
