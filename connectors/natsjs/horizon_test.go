package natsjs_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestAWarmUpOnATopicOfTimesNeedsAUnit(t *testing.T) {
	t.Parallel()
	out, p := topicOf[float64](newBroker(t), "means", 1), stage.NewPipeline()
	natsjs.Write(source.Seconds(p, []event.Keyed[string, float64]{{Key: "a"}}, []float64{1000}), out, natsjs.Replay)
	require.NoError(t, run(t, p))

	assert.ErrorContains(t, errorOf(natsjs.Horizon(t.Context(), out, 60)), "60*time.Second")
	assert.NoError(t, errorOf(natsjs.Horizon(t.Context(), out, time.Minute)))
}
