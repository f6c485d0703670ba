package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// inMemory hands requests to a handler with no socket, so that time can be fake.
type inMemory struct{ http.Handler }

func (m inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	m.ServeHTTP(w, r)
	return w.Result(), nil
}

func fakeClient(h http.Handler, rate int) *client {
	return newClient(&http.Client{Transport: inMemory{h}}, "http://shop.test", rate)
}

// The orders are 1 to 240. Four invoices are lost, and 34 of them and four pages
// take a second attempt.
const summary = `^236 invoices of 240 orders, worth 2842000 cents; \d+ requests, 38 of them retries\n$`

func TestFetchesOverLoopback(t *testing.T) {
	server := httptest.NewServer(newShop())
	defer server.Close()
	path := filepath.Join(t.TempDir(), "dead.jsonl")
	var stdout, stderr strings.Builder
	api := newClient(server.Client(), server.URL, 10_000)
	require.NoError(t, run(t.Context(), api, settings{workers: 16, deadLetters: path}, &stdout, &stderr))
	assert.Regexp(t, summary, stdout.String())

	dead, err := os.ReadFile(path)
	require.NoError(t, err)
	lines := strings.Split(strings.TrimSpace(string(dead)), "\n")
	require.Len(t, lines, 4)
	for i, line := range lines {
		assert.Regexp(t, fmt.Sprintf(`:%d,.*"GET /invoices/%[1]d: 404 Not Found"`, 50*(i+1)), line)
	}
}

func TestKeepsToTheRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stdout, stderr strings.Builder
		api, began := fakeClient(newShop(), 200), time.Now()
		require.NoError(t, run(t.Context(), api, settings{workers: 8}, &stdout, &stderr))
		assert.Regexp(t, summary, stdout.String())
		assert.Equal(t, 4, strings.Count(stderr.String(), "404"))

		least := time.Duration(api.requests.Load()) * time.Second / 200
		assert.GreaterOrEqual(t, time.Since(began), least)
		assert.Less(t, time.Since(began), least*3/2, "one call at a time would take twice as long")
	})
}

func TestGivesUpOnAServerThatStaysBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api := fakeClient(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }), 100)
		err := run(t.Context(), api, settings{workers: 1}, new(strings.Builder), new(strings.Builder))
		assert.ErrorContains(t, err, "GET /regions/north?from=0: 502")
		assert.EqualValues(t, 4, api.requests.Load())
	})
}

func TestCancellingEndsTheWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		errTired := errors.New("tired of waiting")
		ctx, cancel := context.WithTimeoutCause(t.Context(), 20500*time.Millisecond, errTired)
		defer cancel()
		began := time.Now()
		err := run(ctx, fakeClient(newShop(), 1), settings{workers: 8}, new(strings.Builder), new(strings.Builder))
		assert.ErrorIs(t, err, errTired)
		assert.Equal(t, 20500*time.Millisecond, time.Since(began))
	})
}
