package websocket_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"time"

	"github.com/braid/braid/connectors/websocket"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleSource() {
	// This server drops its first connection after one trade.
	server := httptest.NewServer(handler(func(p peer) {
		p.receive()
		p.send(fmt.Sprintf(`{"type":"match","time":"2024-03-14T09:30:0%dZ","price":"10%[1]d.5"}`, p.number))
		if p.number > 0 {
			p.finish()
		}
	}))
	defer server.Close()
	url := "ws://" + server.Listener.Addr().String()

	p := stage.NewPipeline()
	prices := websocket.Source(p, websocket.Feed[float64]{
		URL: url,
		Subscribe: func(context.Context) ([]string, error) {
			return []string{`{"type":"subscribe","channels":["matches"]}`}, nil
		},
		Decode: func(message []byte, emit func(event.Event[float64])) error {
			var m struct {
				Type  string
				Time  time.Time
				Price float64 `json:",string"`
			}
			if err := json.Unmarshal(message, &m); err != nil || m.Type != "match" {
				return err
			}
			at, err := event.FromTime(m.Time)
			if err == nil {
				emit(event.Event[float64]{Index: at, Value: m.Price})
			}
			return err
		},
		OnOutage: func(o websocket.Outage) error {
			if o.Restored {
				fmt.Println("reconnected: trades may be missing")
			} else if o.CloseCode == 1000 {
				return io.EOF
			}
			return nil
		},
	}, source.Times(), source.Lateness(time.Second))
	got := sink.Collect(prices)
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(got.Values())
	// Output:
	// reconnected: trades may be missing
	// [100.5 101.5]
}
