package monitor_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/braid/braid/connectors/kafka"
	"github.com/braid/braid/connectors/monitor"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func Example() {
	p := stage.NewPipeline()
	sink.Discard(source.Ticker(p, time.Second).Named("ticks"))

	m := monitor.New()
	m.Watch("orders", p)
	http.Handle("/braid/", m)

	go func() { log.Fatal(http.ListenAndServe("localhost:8080", nil)) }()
	log.Fatal(p.Run(context.Background()))
}

func ExampleMonitor_ServeHTTP() {
	p := stage.NewPipeline()
	sink.Func(source.Slice(p, []int{1}).ReadBy("database"), func(event.Event[int]) error { return fmt.Errorf("it is full") })
	m := monitor.New()
	m.Watch("orders", p)
	_ = p.Run(context.Background())

	probe := httptest.NewRecorder()
	m.ServeHTTP(probe, httptest.NewRequest(http.MethodGet, "/braid/health", nil))
	fmt.Println(probe.Code, probe.Body)
	// Output: 503 "orders": Func "database" has failed
}

func ExampleMonitor_Watch() {
	ctx, m := context.Background(), monitor.New()
	var group kafka.Group            // yours
	wire := func(*stage.Pipeline) {} // wires one partition's stages

	err := kafka.RunGroup(ctx, group, func(p *stage.Pipeline) {
		m.Watch("orders", p)
		wire(p)
	})
	log.Fatal(err)
}

func ExampleStallAfter() {
	m := monitor.New(monitor.StallAfter(5 * time.Minute))
	http.Handle("/braid/", m)
}

func ExampleMonitor_Collect() {
	m := monitor.New()
	prometheus.MustRegister(m)
}
