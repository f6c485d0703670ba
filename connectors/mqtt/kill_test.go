package mqtt_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/mqtt"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

var kills = flag.Int("kills", 8, "how often TestKillsLoseNothing kills its job")

const childFolder = "BRAID_MQTT_TEST_CHILD"

// runChild is the job that is killed. It copies a topic to a file and to another topic.
func runChild() {
	folder, broker, id, topic := os.Getenv(childFolder), mqtt.Broker{URL: "mqtt://" + os.Args[1]}, os.Args[2], os.Args[3]
	p := stage.NewPipeline(stage.Checkpoints(filepath.Join(folder, "state"), 10*time.Second))
	numbers := mqtt.Subscribe(p, mqtt.Subscription[int]{Broker: broker, ClientID: id, Topics: []string{topic}, Decode: decodeNumber})
	sink.CSV(numbers, filepath.Join(folder, "numbers.csv"), sink.Append())
	mqtt.Publish(numbers, mqtt.Publication[int]{Broker: broker, Topic: topic + "/copy"})
	go func() { // it is suspended by the end of its input, and so never outlives the test
		_, _ = os.Stdin.Read(make([]byte, 1))
		p.Suspend()
	}()
	if err := p.Run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

type child struct {
	*exec.Cmd
	suspend func() error
	stderr  bytes.Buffer
}

func (w *world) spawn() *child {
	c := &child{Cmd: exec.CommandContext(w.t.Context(), os.Args[0], w.address, w.id, w.topic)}
	c.Env, c.Stderr = append(os.Environ(), childFolder+"="+w.folder), &c.stderr
	stdin, err := c.StdinPipe()
	require.NoError(w.t, err)
	c.suspend = stdin.Close
	require.NoError(w.t, c.Start())
	return c
}

// written returns the numbers in the child's file.
func (w *world) written() (all []int) {
	data, _ := os.ReadFile(filepath.Join(w.folder, "numbers.csv"))
	for line := range strings.Lines(string(data)) {
		_, value, _ := strings.Cut(strings.TrimSpace(line), ",")
		if n, err := strconv.Atoi(value); err == nil {
			all = append(all, n)
		}
	}
	return all
}

// It is not parallel, since it may restart the broker that the others use.
func TestKillsLoseNothing(t *testing.T) {
	w := newWorld(t)
	restart, restarts := os.Getenv("BRAID_MQTT_RESTART"), 0
	w.open(w.id, w.topic)
	w.open(w.id+"copy", w.topic+"/copy")
	defer w.forget(w.id + "copy")
	sent := 0
	send := func(n int) {
		w.send(counting(sent, sent+n)...)
		sent += n
	}
	caughtUp := func() bool { all := w.written(); return len(all) > 0 && all[len(all)-1] == sent-1 }

	for i := range *kills {
		c := w.spawn()
		send(1 + rand.N(400))
		if rand.N(4) > 0 { // or else it may die while it starts
			w.await(caughtUp)
		}
		if restart != "" && w.own == nil && i%8 == 3 {
			send(1)
			w.await(caughtUp) // so it has its first connections
			send(rand.N(400))
			out, err := exec.Command(restart, "restart").CombinedOutput()
			require.NoError(t, err, "%s", out)
			restarts++
			send(1)
			w.await(caughtUp)
		}
		killer := time.AfterFunc(rand.N(30*time.Millisecond), func() { _ = c.Process.Kill() })
		send(rand.N(600))
		require.Error(t, c.Wait())
		killer.Stop()
		require.Empty(t, c.stderr.String())
	}
	c := w.spawn()
	send(1)
	w.await(caughtUp)
	require.NoError(t, c.suspend())
	require.NoError(t, c.Wait(), c.stderr.String())

	written, copied := w.written(), w.remainingNumbers(w.id+"copy", w.topic+"/copy")
	assert.Equal(t, counting(0, sent), firsts(written))
	assert.Equal(t, counting(0, sent), firsts(copied))
	assert.Empty(t, w.remaining(w.id, w.topic))
	t.Logf("%d kills and %d restarts of the broker: %d messages, %d repeats in the file, %d in the copy",
		*kills, restarts, sent, len(written)-sent, len(copied)-sent)
}
