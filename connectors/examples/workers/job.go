package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

type trade struct {
	Symbol      string
	Price, Size float64
}

type bar = event.Keyed[string, event.Bar]

// minuteBars is the computation. It is the same in one process and in many.
func minuteBars(trades stage.Stream[trade]) stage.Stream[bar] {
	bySymbol := operators.KeyBy(trades, func(t trade) (string, event.Pair[float64, float64]) {
		return t.Symbol, event.Pair[float64, float64]{A: t.Price, B: t.Size}
	})
	return operators.ResampleByKey(bySymbol, operators.Every(time.Minute), window.OHLCV())
}

// job is what all the processes agree on.
type job struct {
	url, name           string
	workers, partitions int
	state               string // the folder of the workers' checkpoints, if they take any
	every               time.Duration
	upgrade             bool
}

// connect returns a client that outlasts a minute without the server.
func (j job) connect(waitForServer bool) (jetstream.JetStream, error) {
	conn, err := nats.Connect(j.url, nats.RetryOnFailedConnect(waitForServer), nats.ReconnectWait(200*time.Millisecond), nats.MaxReconnects(300))
	if err != nil {
		return nil, err
	}
	return jetstream.New(conn)
}

func (j job) topics(js jetstream.JetStream) (natsjs.Topic[trade], natsjs.Topic[bar]) {
	trades := natsjs.Topic[trade]{
		JetStream: js, Subject: j.name + ".trades", Partitions: j.partitions,
		Key: func(t trade) string { return t.Symbol },
	}
	bars := natsjs.Topic[bar]{
		JetStream: js, Subject: j.name + ".bars", Partitions: j.partitions,
		Key: func(b bar) string { return b.Key },
	}
	return trades, bars
}

// work is the whole of a worker, on its first start and on every later one.
func (j job) work(ctx context.Context, worker int) error {
	js, err := j.connect(true)
	if err != nil {
		return err
	}
	defer js.Conn().Close()
	trades, bars := j.topics(js)

	resume := natsjs.Replay
	if j.upgrade {
		resume = natsjs.Upgrade
	}
	p := j.pipeline(worker)
	mine := natsjs.Read(p, trades.Share(worker, j.workers))
	natsjs.Write(minuteBars(mine), bars.Share(worker, j.workers), resume)
	if err := p.Run(ctx); err != nil {
		return err
	}
	if j.state != "" && !p.Completed() {
		return errSuspended
	}
	return nil
}

var errSuspended = errors.New("suspended: the next start goes on from here")

// pipeline gives each share a folder of its own. So with another number of workers,
// each starts afresh and replays its input once.
func (j job) pipeline(worker int) *stage.Pipeline {
	if j.state == "" {
		return stage.NewPipeline()
	}
	dir := filepath.Join(j.state, fmt.Sprintf("%s-%d-of-%d", j.name, worker, j.workers))
	return stage.NewPipeline(stage.Checkpoints(dir, j.every), stage.SuspendOnCancel(10*time.Second))
}
