package natsjs_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// newCluster returns the first of three servers that replicate a work queue.
func newCluster(t *testing.T) *broker {
	var first *broker
	var routes []string
	ports := []int{freePort(t), freePort(t), freePort(t)}
	for _, port := range ports {
		routes = append(routes, "nats://127.0.0.1:"+strconv.Itoa(port))
	}
	for _, port := range ports {
		b := &broker{t: t, port: server.RANDOM_PORT, dir: t.TempDir(), setup: []func(*server.Options){func(o *server.Options) {
			o.ServerName, o.Routes = strconv.Itoa(port), server.RoutesFromStr(strings.Join(routes, ","))
			o.Cluster = server.ClusterOpts{Name: "C", Host: "127.0.0.1", Port: port}
		}}}
		b.start()
		t.Cleanup(b.stop)
		if first == nil {
			first = b
		}
	}
	first.js = first.connect()
	first.await(func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		var err error
		first.stream, err = first.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: "T", Subjects: []string{"t.n.*"}, Replicas: 3, Retention: jetstream.WorkQueuePolicy,
		})
		return err == nil
	})
	return first
}

func TestAnElectionLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	b, p, feed := newCluster(t), stage.NewPipeline(), make(chan event.Event[int])
	const total = 2000
	natsjs.Publish(source.Chan(p, feed), natsjs.Publication[int]{JetStream: b.js, Subject: "t.n.0", Encode: func(e event.Event[int], m *nats.Msg) error {
		m.Data = fmt.Appendf(nil, "%04000d", e.Value) // so that requests run out of bytes
		return nil
	}})
	j := newJob(t, b, "mine")
	j.Decode = func(m *jetstream.RawStreamMsg, emit func(event.Event[int])) error {
		n, err := strconv.Atoi(string(m.Data))
		emit(event.Event[int]{Value: n}) // one that is sent again may come after later ones
		return err
	}
	reader := j.wire(total + 1)
	published, read := start(t, p), start(t, reader)
	for _, e := range counted(1, total) {
		feed <- e
		if e.Value == total/2 {
			assert.NoError(t, reader.Checkpoint(t.Context()))
			assert.NoError(t, b.js.Conn().PublishRequest("$JS.API.STREAM.LEADER.STEPDOWN.T", nats.NewInbox(), nil))
			assert.NoError(t, b.js.Conn().PublishRequest("$JS.API.CONSUMER.LEADER.STEPDOWN.T.mine", nats.NewInbox(), nil))
		}
	}
	close(feed)
	require.NoError(t, published())
	b.send("t.n.0", strconv.Itoa(total+1))
	require.NoError(t, read())
	assert.ElementsMatch(t, counting(1, total+1), j.numbers)
}
