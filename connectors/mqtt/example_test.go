package mqtt_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/eclipse/paho.golang/paho"

	"github.com/braid/braid/connectors/mqtt"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

type reading struct {
	Room    string
	At      time.Time
	Celsius float64
}

func Example() {
	server := startBroker(quirks{}, loopback())
	defer server.stop()
	broker := mqtt.Broker{URL: "mqtt://" + server.listener.Addr().String()}
	dir, err := os.MkdirTemp("", "mqtt")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	p := stage.NewPipeline()
	latest := source.Slice(p, []reading{{"hall", time.Date(2025, 1, 1, 9, 0, 0, 0, time.UTC), 19.5}})
	mqtt.Publish(latest, mqtt.Publication[reading]{
		Broker: broker, Topic: "rooms",
		Encode: func(e event.Event[reading], m *paho.Publish) (err error) {
			m.Topic, m.Retain = "rooms/"+mqtt.Level(e.Value.Room), true
			m.Payload, err = json.Marshal(e.Value)
			return err
		},
	})
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}

	p = stage.NewPipeline(stage.Checkpoints(dir, 10*time.Second))
	readings := mqtt.Subscribe(p, mqtt.Subscription[reading]{
		Broker: broker, ClientID: "heating", Topics: []string{"rooms/#"}, Retained: true,
		Decode: func(m *paho.Publish, emit func(event.Event[reading])) error {
			var r reading
			if err := json.Unmarshal(m.Payload, &r); err != nil {
				return err
			}
			emit(event.Event[reading]{Index: event.Index(r.At.UnixNano()), Value: r})
			return nil
		},
	}, source.Times(), source.KeepLate())
	sink.Func(readings, func(e event.Event[reading]) error {
		fmt.Println(e.Value.Room, e.Value.Celsius)
		p.Suspend()
		return nil
	})
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output: hall 19.5
}

func ExampleLevel() {
	fmt.Println("rooms/" + mqtt.Level("floor 2/#7"))
	// Output: rooms/floor 2%2F%237
}
