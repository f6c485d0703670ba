package source_test

import (
	"flag"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	// The parallel tests mostly wait, so more run at once than there are cores. With those
	// of inEveryMode, their followers stay within the 16 files that inotify is asked about.
	if err := flag.Set("test.parallel", "6"); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}
