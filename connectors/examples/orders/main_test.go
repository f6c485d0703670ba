package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/goleak"

	"github.com/braid/braid/event"
)

// TestMain lets the test binary serve as the program.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "-brokers" {
		main()
		return
	}
	goleak.VerifyTestMain(m)
}

type cell struct {
	minute   time.Time
	customer string
}

// addUp is the job in plain Go.
func addUp(orders []order) map[cell]int64 {
	totals, seen := map[cell]int64{}, map[string]bool{}
	for _, o := range orders {
		if !seen[o.ID] {
			seen[o.ID] = true
			totals[cell{o.Time.Truncate(time.Minute), o.Customer}] += o.Cents
		}
	}
	return totals
}

func TestWithNoArguments(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), nil, &out))
	t.Log(out.String())

	cents, minutes := map[string]int64{}, map[string]int{}
	for minute := range 120 {
		for c, total := range addUp(madeUp(minute)) {
			cents[c.customer] += total
			minutes[c.customer]++
		}
	}
	want := "reading the topic orders\n"
	for _, best := range []string{"customer-0", "customer-1", "customer-2"} {
		want += fmt.Sprintf("%s spent %d.%02d in %d minutes\n", best, cents[best]/100, cents[best]%100, minutes[best])
	}
	assert.Equal(t, want, out.String())
}

func TestBadArguments(t *testing.T) {
	for args, want := range map[string]string{
		"-state s": "go together", "more": "unexpected argument", "-publish -1": "not be negative", "-group g": "go together",
		"-port 80": "needs -monitor", "-monitor -port -1": "-monitor: listen tcp",
	} {
		assert.ErrorContains(t, run(t.Context(), strings.Fields(args), nil), want)
	}
}

func TestBadOrders(t *testing.T) {
	for _, value := range []string{
		"", `{"id":"a","customer":"b"}`, `{"id":"a","time":"2026-01-05T09:00:00Z"}`, `{"id":"a","customer":"b","time":"9999-01-05T09:00:00Z"}`,
	} {
		assert.Error(t, decode(&kgo.Record{Value: []byte(value)}, func(event.Event[order]) { t.Error("emitted", value) }), value)
	}
}
