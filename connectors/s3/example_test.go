package s3_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/braid/braid/connectors/s3"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func ExampleStore() {
	// A real program's client is awss3.NewFromConfig of config.LoadDefaultConfig.
	server := httptest.NewServer(gofakes3.New(s3mem.New(), gofakes3.WithAutoBucket(true)).Server())
	defer server.Close()
	client := awss3.New(awss3.Options{BaseEndpoint: &server.URL, UsePathStyle: true, Region: "us-east-1", Credentials: aws.AnonymousCredentials{}})

	// The second run has two more readings, and goes on with the first one's sum.
	for _, readings := range [][]float64{{1, 2}, {1, 2, 3, 4}} {
		p := stage.NewPipeline(stage.CheckpointsIn(s3.Store(client, "state", "jobs/orders"), 10*time.Second))
		sums := operators.Apply(source.Slice(p, readings), window.ExpandingSum())
		sink.Func(sums, func(e event.Event[float64]) error { fmt.Print(e.Value, " "); return nil })
		if err := p.Run(context.Background()); err != nil {
			log.Fatal(err)
		}
	}
	// Output: 1 3 6 10
}
