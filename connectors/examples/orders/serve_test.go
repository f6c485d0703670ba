package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
)

// watchOrders runs the program until its metrics show that some partitions have read orders.
func watchOrders(t *testing.T, partitions []string, args ...string) {
	ctx, interrupt := context.WithCancel(t.Context())
	printed, out := io.Pipe()
	done := make(chan error, 1)
	go func() {
		err := run(ctx, append(args, "-monitor"), out)
		_ = out.CloseWithError(err)
		done <- err
	}()
	defer func() {
		interrupt()
		assert.NoError(t, <-done)
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	go func() { _, _ = io.Copy(io.Discard, printed) }()
	require.NoError(t, err)
	require.Regexp(t, `^watch it at http://127\.0\.0\.1:\d+/\n$`, line)

	get := func(path string) string {
		response, err := http.Get(strings.Fields(line)[3] + path)
		if err != nil {
			return err.Error()
		}
		defer func() { _ = response.Body.Close() }()
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}
	for _, partition := range partitions {
		read := regexp.MustCompile(`braid_stage_events_in_total\{partition="` + partition + `",pipeline="orders",stage="totals"\} [1-9]`)
		require.Eventually(t, func() bool { return read.MatchString(get("metrics")) }, time.Minute, 20*time.Millisecond, partition)
	}
	assert.Equal(t, "ok\n", get("health"))
	assert.Contains(t, get(""), "<title>braid</title>")
}

func TestMonitorAlone(t *testing.T) { watchOrders(t, []string{""}) }

func TestMonitorOfAGroup(t *testing.T) {
	broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(2, "orders"))
	require.NoError(t, err)
	defer broker.Close()
	dir := t.TempDir()
	watchOrders(t, []string{"0", "1"}, "-brokers", broker.ListenAddrs()[0], "-db", filepath.Join(dir, "shop.db"),
		"-state", filepath.Join(dir, "state"), "-group", "totals", "-publish", "3")
}
