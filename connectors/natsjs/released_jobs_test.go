package natsjs_test

import (
	"math"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// This file holds the streams of testdata/released.jsonl. The code of commit
// dd1bdef wrote the first half of each, and all of "ended".

// releasedMessage is a line of that file: a message as the broker stored it.
type releasedMessage struct {
	Subject  string
	Sequence uint64
	Header   nats.Header
	Data     []byte
}

// everything has a field of each kind that the built-in encoding knows.
type everything struct {
	Small  int8
	Count  uint
	Float  float32
	Yes    bool
	Text   string
	List   []int32
	Maybe  *float64
	Moment time.Time
}

func everythings() []event.Event[everything] {
	return []event.Event[everything]{
		{Index: -5, Value: everything{-8, 1 << 31, 0.5, true, "温度\xff", []int32{1, -2}, new(math.Inf(-1)), time.Unix(1e9, 7).UTC()}},
		{Index: 9, Value: everything{Moment: time.Unix(-1, 0).UTC()}},
		{Index: 9, Value: everything{Text: "new", Moment: time.Unix(0, 0).UTC()}},
		{Index: 12, Value: everything{Yes: true, Moment: time.Unix(0, 0).UTC()}},
	}
}

// readings are numbers whose sums round.
func readings() ticks {
	all := someTicks(400)
	for i := range all {
		all[i].Value.Value = float64(i*i%97+1) / 7
	}
	return all
}

func means(s stage.Stream[tick]) stage.Stream[tick] {
	return operators.ApplyByKey(s, window.EwMean(window.BySpan(9)))
}

func timedRows(p *stage.Pipeline, n int) stage.Stream[event.Row] {
	rows := []event.Row{{1, 0.1}, {2, 0.2}, {3, 0.3}, {4, 0.4}}
	return source.Indexed(p, rows[:n], []event.Index{1e18, 2e18, 3e18, 4e18}[:n], source.Times(), source.Columns("bid", "ask"))
}
