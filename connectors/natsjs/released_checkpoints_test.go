package natsjs_test

import (
	"archive/zip"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// The code of commit 23f4fe7 wrote testdata/checkpoints-23f4fe7.zip, which must never
// change. It has a folder for each job below. In that, "checkpoints" is the job's
// own folder, and "server" is the store of the nats-server 2.15.3 that it ran on.

// releasedJob starts a server on a job's store, and returns its folder of checkpoints.
func releasedJob(t *testing.T, name string) (*broker, string) {
	archive, err := zip.OpenReader("testdata/checkpoints-23f4fe7.zip")
	require.NoError(t, err)
	defer func() { _ = archive.Close() }()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, archive))

	b := &broker{t: t, port: server.RANDOM_PORT, dir: filepath.Join(dir, name, "server")}
	b.start()
	t.Cleanup(b.stop)
	b.js = b.connect()
	b.stream, err = b.js.Stream(t.Context(), "T")
	require.NoError(t, err)
	return b, filepath.Join(dir, name, "checkpoints")
}

// gathered is sink.Collect for only the events of this run.
func gathered[T any](s stage.Stream[T]) *[]event.Event[T] {
	var all []event.Event[T]
	sink.Func(s, func(e event.Event[T]) error {
		all = append(all, e)
		return nil
	})
	return &all
}

// ending is [stalling] with an end.
func ending[T any](p *stage.Pipeline, events []event.Event[T]) stage.Stream[T] {
	feed := make(chan event.Event[T], len(events))
	for _, e := range events {
		feed <- e
	}
	close(feed)
	return source.Chan(p, feed)
}

// counted returns events whose values are their indexes.
func counted(from, to int) (all []event.Event[int]) {
	for _, n := range counting(from, to) {
		all = append(all, event.Event[int]{Index: event.Index(n), Value: n})
	}
	return all
}

// Each job was suspended after 10, and its next run was killed after 20.
func TestReleasedSubscriptionsResume(t *testing.T) {
	t.Parallel()
	for name, durable := range map[string]string{
		"subscribe": "", "subscribe-durable": "mine", "subscribe-work-queue": "mine", "subscribe-interest": "mine",
	} {
		t.Run(name, func(t *testing.T) {
			b, dir := releasedJob(t, name)
			b.sendNumbers(21, 30)
			b.send("t.n.0", "end")
			p := checkpointed(dir)
			got := gathered(natsjs.Subscribe(p, b.numbers(durable)))
			require.NoError(t, run(t, p))
			assert.Equal(t, counted(11, 30), *got)
		})
	}
}

// The topic holds the first 200 readings, and each job had read all that it was to.
func TestReleasedReadersResume(t *testing.T) {
	t.Parallel()
	for name, wire := range map[string]func(*stage.Pipeline, natsjs.Topic[tick]) stage.Stream[tick]{
		"read": natsjs.Read[tick],
		"read-from": func(p *stage.Pipeline, topic natsjs.Topic[tick]) stage.Stream[tick] {
			return natsjs.ReadFrom(p, topic, readings()[100].Index)
		},
	} {
		t.Run(name, func(t *testing.T) {
			b, dir := releasedJob(t, name)
			require.NoError(t, write(t, b.topic(3), readings()[200:], natsjs.Live))
			p := checkpointed(dir)
			got := gathered(wire(p, b.topic(3)))
			require.NoError(t, run(t, p))

			// At the topic's watermark, the merge had held back all but the first partition.
			held := slices.DeleteFunc(readings()[:200], func(e event.Event[tick]) bool {
				return e.Index < readings()[199].Index || partitionOf(e.Value.Key, 3) == 0
			})
			requireSame(t, append(held, readings()[200:]...), *got)
		})
	}
}

// The job took a checkpoint after 10, and was killed after 20.
func TestAReleasedPublicationResumes(t *testing.T) {
	t.Parallel()
	b, dir := releasedJob(t, "publish")
	p := checkpointed(dir)
	natsjs.Publish(ending(p, counted(11, 30)), natsjs.Publication[int]{JetStream: b.js, Subject: "t.n.0"})
	require.NoError(t, run(t, p))
	assert.Equal(t, decimal(counting(1, 30)), b.texts())
}

// Each job took a checkpoint after 100 readings, and was killed after 200. Its next
// run took one after 150, while it passed over those, and was killed too.
func TestReleasedWritersResume(t *testing.T) {
	t.Parallel()
	for name, resume := range map[string]natsjs.Resume{"write-replay": natsjs.Replay, "write-warm-up": natsjs.WarmUp, "write-live": natsjs.Live} {
		t.Run(name, func(t *testing.T) {
			b, dir := releasedJob(t, name)
			p := checkpointed(dir)
			natsjs.Write(ending(p, readings()[150:]), b.topic(3), resume)
			require.NoError(t, run(t, p))
			requireHolds(t, b.topic(3), readings())
		})
	}
}
