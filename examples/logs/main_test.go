package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestTheReportEqualsAPlainCount(t *testing.T) {
	var stdout strings.Builder
	require.NoError(t, demo(t.Context(), &stdout, ""))

	end := time.Date(2024, 3, 14, 9, 11, 0, 0, time.UTC)
	asked, open := map[string]time.Time{}, map[string]entry{}
	hits, users := map[string]int{}, map[string]bool{}
	var latencies []time.Duration
	var failed, firstUsers int
	var last time.Time
	for line := range strings.Lines(generate()) {
		at, e, err := parse(line)
		require.NoError(t, err)
		recent := at.Before(end) && !at.Before(end.Add(-5*time.Minute))
		last = at
		if e.Status == 0 {
			asked[e.ID], open[e.ID] = at, e
			if recent {
				hits[e.Route]++
				users[e.User] = true
			}
			if e.User == "user-0" {
				firstUsers++
			}
			continue
		}
		if recent && open[e.ID].Route == "/checkout" {
			latencies = append(latencies, at.Sub(asked[e.ID]))
			failed += e.Status / 500
		}
		delete(open, e.ID)
	}
	slices.Sort(latencies)
	n := len(latencies)
	for _, want := range []string{
		fmt.Sprintf("09:11:00 route /checkout p50 %-6v p99 %-6v errors %.1f%%\n", latencies[(n-1)/2], latencies[n-1-n/100], 100*float64(failed)/float64(n)),
		fmt.Sprintf("09:11:00 top routes: /item (%d), /search (%d), / (%d)\n", hits["/item"], hits["/search"], hits["/"]),
		fmt.Sprintf("09:11:00 distinct users: %d\n", len(users)),
		fmt.Sprintf("session of user-0 ended, requests: %d\n", firstUsers),
	} {
		assert.True(t, strings.Contains(stdout.String(), want), want)
	}

	unanswered := 0
	for id, e := range open {
		if due := asked[id].Add(timeout); due.Before(last) {
			want := fmt.Sprintf("%s no response to %s, from %s for %s\n", due.Format(time.TimeOnly), id, e.User, e.Route)
			assert.True(t, strings.Contains(stdout.String(), want), want)
			unanswered++
		}
	}
	assert.Greater(t, unanswered, 5)
	assert.Equal(t, unanswered, strings.Count(stdout.String(), "no response"))
}

// followFor follows a log until a signal comes after d.
func followFor(t *testing.T, d time.Duration, state, path string) string {
	var stdout strings.Builder
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), d)
		defer cancel()
		require.NoError(t, follow(ctx, &stdout, state, path))
	})
	return stdout.String()
}

func TestASilentLogStillReportsATimeout(t *testing.T) {
	path := filepath.Join(t.TempDir(), "access.log")
	require.NoError(t, os.WriteFile(path, []byte("2024-03-14T09:00:00Z request r1 user-1 /\n"), 0o600))
	assert.Contains(t, followFor(t, 35*time.Second, "", path), "09:00:30 no response to r1, from user-1 for /\n")
}

func TestARestartGoesOnAcrossARotation(t *testing.T) {
	text, path, state := generate(), filepath.Join(t.TempDir(), "access.log"), t.TempDir()
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	want := followFor(t, time.Second, t.TempDir(), path)
	require.Contains(t, want, "09:19:50 distinct users")

	stopped, rotated := len(text)/3, strings.Index(text, "2024-03-14T09:15")
	require.NoError(t, os.WriteFile(path, []byte(text[:stopped]), 0o600))
	got := followFor(t, time.Second, state, path)
	require.NoError(t, os.WriteFile(path+".1", []byte(text[:rotated]), 0o600))
	require.NoError(t, os.WriteFile(path, []byte(text[rotated:]), 0o600))
	got += followFor(t, time.Second, state, path)
	assert.Equal(t, want, got)
}
