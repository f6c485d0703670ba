package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// play runs the program with a Ctrl-C at each of the given moments.
func play(t *testing.T, length time.Duration, presses ...time.Duration) (text string, took time.Duration, err error) {
	synctest.Test(t, func(*testing.T) {
		interrupts := make(chan os.Signal, len(presses))
		for _, at := range presses {
			time.AfterFunc(at, func() { interrupts <- os.Interrupt })
		}
		var stdout strings.Builder
		began := time.Now()
		err = run(&stdout, length, "", false, interrupts)
		text, took = stdout.String(), time.Since(began)
	})
	return text, took, err
}

func TestBandsGoOnWhileAFeedIsSilent(t *testing.T) {
	text, _, err := play(t, 15*time.Second)
	require.NoError(t, err)
	assert.Regexp(t, `(?s):06\.000  the slow feed is silent\n.*spread between.*:11\.000  the slow feed is back\n`, text)
	assert.NotContains(t, text, "fast feed")
	assert.Equal(t, 2, strings.Count(text, "saved the bar"))

	bands := regexp.MustCompile(`spread between .*`).FindAllString(text, -1)
	assert.Greater(t, len(bands), 10)
	assert.Len(t, slices.Compact(slices.Clone(bands)), len(bands), "bands are printed only as they change")
}

func TestOneCtrlCDrains(t *testing.T) {
	text, took, err := play(t, 0, 3*time.Second)
	require.NoError(t, err)
	assert.Regexp(t, `(?s)draining.*:10\.000  saved the bar`, text)
	assert.Equal(t, 3*time.Second+saveTime, took)
}

func TestASecondCtrlCCancels(t *testing.T) {
	text, took, err := play(t, 0, 3*time.Second, 4*time.Second)
	assert.ErrorIs(t, err, errAbandoned)
	assert.NotContains(t, text, "saved")
	assert.Equal(t, 4*time.Second, took)
}

func TestSIGTERMSuspendsAndTheBarGoesOn(t *testing.T) {
	saved := regexp.MustCompile(`saved the bar: open \S+`)
	whole, _, err := play(t, 15*time.Second)
	require.NoError(t, err)

	synctest.Test(t, func(t *testing.T) {
		state, interrupts := t.TempDir(), make(chan os.Signal, 1)
		time.AfterFunc(3*time.Second, func() { interrupts <- syscall.SIGTERM })
		var first, second strings.Builder
		require.NoError(t, run(&first, 0, state, false, interrupts))
		assert.Contains(t, first.String(), "suspending")
		assert.NotContains(t, first.String(), "saved")

		// The feeds begin again at their first prices, so only the time tells that the
		// bar which the first run opened is the one that is saved.
		time.Sleep(time.Minute)
		require.NoError(t, run(&second, 4*time.Second, state, false, nil))
		assert.Contains(t, second.String(), ":10.000  "+saved.FindString(whole))
		assert.Len(t, saved.FindAllString(second.String(), -1), 1)
	})
}

func TestGraph(t *testing.T) {
	var stdout strings.Builder
	require.NoError(t, run(&stdout, 0, "", true, nil))
	assert.Regexp(t, `(?s)^flowchart.*RollingMinMax`, stdout.String())
}
