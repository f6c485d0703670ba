package otel

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bridge "go.opentelemetry.io/contrib/bridges/prometheus"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/braid/braid/connectors/monitor"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// recorder is an exporter that keeps the last of each metric.
type recorder map[string]metricdata.Aggregation

func (r recorder) Export(_ context.Context, all *metricdata.ResourceMetrics) error {
	for _, scope := range all.ScopeMetrics {
		for _, m := range scope.Metrics {
			r[m.Name] = m.Data
		}
	}
	return nil
}

func (recorder) Temporality(k metric.InstrumentKind) metricdata.Temporality {
	return metric.DefaultTemporalitySelector(k)
}

func (recorder) Aggregation(k metric.InstrumentKind) metric.Aggregation {
	return metric.DefaultAggregationSelector(k)
}

func (recorder) ForceFlush(context.Context) error { return nil }
func (recorder) Shutdown(context.Context) error   { return nil }

func TestTheRecipe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, m, exporter := stage.NewPipeline(), monitor.New(), recorder{}
		numbers := make(chan int)
		sink.Discard(source.Values(p, numbers, nil).ReadBy("database"))
		m.Watch("orders", p)
		go func() { assert.NoError(t, p.Run(context.Background())) }()
		defer close(numbers)
		for n := range 3 {
			numbers <- n
		}
		synctest.Wait()

		registry := prometheus.NewRegistry()
		registry.MustRegister(m)
		producer := bridge.NewMetricProducer(bridge.WithGatherer(registry))
		reader := metric.NewPeriodicReader(exporter, metric.WithProducer(producer))
		provider := metric.NewMeterProvider(metric.WithReader(reader))

		require.NoError(t, provider.Shutdown(t.Context())) // which exports once more
		require.IsType(t, metricdata.Gauge[float64]{}, exporter["braid_pipeline_stalled"])
		taken, isSum := exporter["braid_edge_events_total"].(metricdata.Sum[float64])
		require.True(t, isSum && taken.IsMonotonic)
		require.Len(t, taken.DataPoints, 1)
		assert.Equal(t, 3.0, taken.DataPoints[0].Value)
		to, _ := taken.DataPoints[0].Attributes.Value("to")
		assert.Equal(t, "database", to.AsString())
	})
}
