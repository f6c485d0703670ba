package operators_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	. "github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
)

func TestAControlNeverHoldsTheDataBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		in, limit := newFeed[float64](p), NewSetting(80)
		got := news(Control(in.Stream, limit))
		defer start(t, p)()
		in.emit(1, 75)
		assert.Equal(t, "1:{75 80}", got())
		limit.Set(70)
		in.emit(1, 76)
		assert.Equal(t, "1:{76 70}", got())
	})
}

func TestAControlWorksOnAReplay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		var mode Setting[string]
		got := news(Control(Replay(atSeconds(p, 0, 10), 1), &mode))
		defer start(t, p)()
		time.Sleep(5 * time.Second)
		mode.Set("on")
		time.Sleep(6 * time.Second)
		assert.Equal(t, "0:{1 } 10000000000:{2 on}", got())
	})
}

func TestANilSettingIsRefused(t *testing.T) {
	refused(t, map[string]func(kinds){"Control: its setting is nil": func(s kinds) { Control[float64, int](s.ticks, nil) }})
}
