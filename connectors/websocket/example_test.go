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
	"github.com/braid/braid/operators"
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

// change sets the size at one price of an order book or, with Reset, empties the book.
type change struct {
	Time        event.Index
	Price, Size int
	Reset       bool
}

func ExampleFeed_outageEvents() {
	// Each connection begins with the whole book. The order at 100 is cancelled while
	// there is none.
	server := httptest.NewServer(handler(func(p peer) {
		if p.number == 0 {
			p.send(`{"time":1,"price":100,"size":5}`)
			p.send(`{"time":2,"price":101,"size":7}`)
			return
		}
		p.send(`{"time":9,"price":101,"size":7}`)
		p.receive()
	}))
	defer server.Close()
	url := "ws://" + server.Listener.Addr().String()
	decode := func(message []byte, emit func(event.Event[change])) error {
		var c change
		if err := json.Unmarshal(message, &c); err != nil {
			return err
		}
		emit(event.Event[change]{Index: c.Time, Value: c})
		return nil
	}

	p := stage.NewPipeline()
	changes := websocket.Source(p, websocket.Feed[change]{
		URL:    url,
		Decode: decode,
		OutageEvents: func(o websocket.Outage) []change {
			if o.Restored {
				return nil
			}
			return []change{{Reset: true}}
		},
	})
	books := operators.Scan(changes, map[int]int{}, func(book *map[int]int, e event.Event[change]) (string, bool) {
		if e.Value.Reset {
			clear(*book)
		} else {
			(*book)[e.Value.Price] = e.Value.Size
		}
		return fmt.Sprint(*book), true
	})
	sink.Func(operators.Take(books, 4), func(e event.Event[string]) error {
		fmt.Println(e.Index, e.Value)
		return nil
	})
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 1 map[100:5]
	// 2 map[100:5 101:7]
	// 2 map[]
	// 9 map[101:7]
}
