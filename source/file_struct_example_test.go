package source_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleCSVStructs() {
	file := strings.NewReader("time,order_id,customer,total\n" +
		"2024-03-14T09:30:00Z,7,ada,12.5\n" +
		"2024-03-14T09:30:02Z,8,bob,3\n")
	p := stage.NewPipeline()
	type Order struct {
		ID       int `csv:"order_id"`
		Customer string
		Total    float64
	}
	orders := source.CSVStructs[Order](p, "orders.csv", source.FromReader(file))
	all := sink.Collect(orders)
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(all.Values())
	// Output: [{7 ada 12.5} {8 bob 3}]
}

func ExampleJSONLStructs() {
	file := strings.NewReader(`{"page":"/home","user":{"name":"ada"},"tags":["new"]}` + "\n" +
		`{"page":"/cart","user":{"name":"bob"}}`)
	type Click struct {
		URL  string `json:"page"`
		User struct{ Name string }
		Tags []string
	}
	p := stage.NewPipeline()
	clicks := sink.Collect(source.JSONLStructs[Click](p, "clicks.jsonl", source.FromReader(file)))
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(clicks.Values())
	// Output: [{/home {ada} [new]} {/cart {bob} []}]
}
