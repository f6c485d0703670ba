package main

import (
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func output(t *testing.T, speed float64, graph bool) string {
	var stdout strings.Builder
	require.NoError(t, run(t.Context(), &stdout, speed, graph))
	return stdout.String()
}

// The readings in the alerts are left out.
const wanted = `09:03:00 sensor-0013 has been silent since 09:00:00
09:15:14 sensor-1234 strays
09:18:14 sensor-1234 is near its median again
09:22:04 sensor-0404 has been silent since 09:19:04
09:30:04 sensor-0404 is back
09:40:37 sensor-3141 strays
09:41:37 sensor-3141 is near its median again
09:52:59 sensor-4999 has been silent since 09:49:59
checked 299920 readings of 5000 sensors
`

func TestEveryFaultAndNothingElseIsReported(t *testing.T) {
	for speed, seconds := range map[float64]float64{0: 0, 3600: 1} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			assert.Equal(t, wanted, regexp.MustCompile(`: it reads .*`).ReplaceAllString(output(t, speed, false), ""))
			assert.InDelta(t, seconds, time.Since(began).Seconds(), 0.01)
		})
	}
}

func TestGraph(t *testing.T) {
	assert.Regexp(t, `(?s)^flowchart.*Silence`, output(t, 0, true))
}
