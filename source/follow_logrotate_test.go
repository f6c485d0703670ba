//go:build unix

package source_test

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/braid/braid/source"
)

// logrotateMode is a config, and what a user would tell the follower of it.
type logrotateMode struct {
	directives string
	opts       []source.FileOption
	needs      string // a program
	// doubt is in each gap that may be reported, since the files cannot rule it out.
	doubt string
}

func unxz(r io.Reader) (io.ReadCloser, error) {
	cmd := exec.Command("xz", "--decompress")
	cmd.Stdin = r
	text, err := cmd.Output()
	return io.NopCloser(bytes.NewReader(text)), err
}

const withXz = "compress; compresscmd xz; compressext .xz; compressoptions -0"

var logrotateModes = map[string]logrotateMode{
	"create":            {directives: "create"},
	"create an owner":   {directives: fmt.Sprintf("create 0640 %d %d", os.Getuid(), os.Getgid())},
	"nocreate":          {directives: "nocreate"},
	"copy":              {directives: "copy"},
	"copytruncate":      {directives: "copytruncate"},
	"renamecopy":        {directives: "renamecopy; create"},
	"compress":          {directives: "create; compress"},
	"nocreate gz":       {directives: "nocreate; compress"},
	"copy gz":           {directives: "copy; compress"},
	"copytruncate gz":   {directives: "copytruncate; compress"},
	"renamecopy gz":     {directives: "renamecopy; create; compress"},
	"delaycompress":     {directives: "create; compress; delaycompress"},
	"copy delay":        {directives: "copy; compress; delaycompress"},
	"truncate delay":    {directives: "copytruncate; compress; delaycompress"},
	"dateext":           {directives: "create; dateext"},
	"dateext delay":     {directives: "create; dateext; dateyesterday; compress; delaycompress"},
	"dateext truncate":  {directives: "copytruncate; dateext; compress"},
	"dateformat":        {directives: "create; dateext; dateformat _%Y-%m-%d-%H-%s; compress"},
	"day first":         {directives: "copytruncate; dateext; dateformat .%H-%d-%m-%Y"},
	"olddir":            {directives: "create; olddir old"},
	"olddir gz":         {directives: "create; olddir old; compress"},
	"olddir copy":       {directives: "copy; olddir old; compress"},
	"olddir truncate":   {directives: "copytruncate; olddir old; compress"},
	"olddir renamecopy": {directives: "renamecopy; create; olddir old"},
	"createolddir":      {directives: "create; olddir new; createolddir 0755; dateext"},
	"olddir elsewhere":  {directives: "create; olddir ../archive; compress", opts: []source.FileOption{source.RotatedTo("../archive")}},
	"truncate far":      {directives: "copytruncate; olddir ../archive", opts: []source.FileOption{source.RotatedTo("../archive")}},
	"extension":         {directives: "create; extension .log; compress"},
	"extension dated":   {directives: "copytruncate; extension .log; dateext"},
	"addextension":      {directives: "create; addextension .old; compress"},
	"addext truncate":   {directives: "copytruncate; addextension .old"},
	"start 0":           {directives: "copytruncate; start 0; compress"},
	"start 9":           {directives: "create; start 9", doubt: "cannot be found"},
	"rotate 3":          {directives: "create; rotate 3; notifempty; compress"},
	"compressext":       {directives: "copytruncate; compress; compressext .zipped"},
	"shred":             {directives: "create; compress; shred; shredcycles 1", needs: "shred"},
	"shred truncate":    {directives: "copytruncate; compress; delaycompress; shred; shredcycles 1", needs: "shred"},
	"bzip2":             {directives: "copytruncate; compress; compresscmd bzip2; compressext .bz2", needs: "bzip2"},
	"xz":                {directives: "copytruncate; " + withXz, needs: "xz", opts: []source.FileOption{source.Decompress(".xz", unxz)}},
}

// setUp returns a log that is rotated in this mode, and a reader that notes its gaps.
func (m logrotateMode) setUp(t *testing.T) (*rotatedLog, *logReader) {
	if m.needs != "" {
		needProgram(t, m.needs)
	}
	l := newRotatedLog(t, m.directives)
	return l, l.reader(m.opts...).noteGaps()
}

// expectNoGaps checks that a run which has lost nothing says so.
func (m logrotateMode) expectNoGaps(t *testing.T, r *logReader) {
	t.Helper()
	var doubts []string
	if m.doubt != "" {
		doubts = append(doubts, m.doubt)
	}
	if runtime.GOOS != "linux" {
		doubts = append(doubts, "truncated")
	}
	for _, gap := range r.gaps {
		assert.NotErrorIs(t, gap, source.ErrRowsLost)
		assert.True(t, slices.ContainsFunc(doubts, func(doubt string) bool { return strings.Contains(gap.Error(), doubt) }), gap)
	}
	assert.EqualValues(t, len(r.gaps), r.lines.Stats().Dropped)
}

// The clock of a bubble stands still while logrotate runs. So the follower sees nothing of
// what happens between two calls of catchUp, as if its process had been stopped.
func TestLogrotateInEveryMode(t *testing.T) {
	t.Parallel()
	scripts := []struct{ name, steps, header string }{
		{"each rotation is seen", "w.wr.wr.h.wrw", ""},
		{"three between two looks", "w.wrwrwrw", ""},
		{"only a header is seen", "h.wrwrh.wrw", "number and text\n"},
		{"one while it is down", "w.<wrw>.<r>.w.<wr>", ""},
		{"three while it is down", "w.<wrwrwrw>", "number and text\n"},
		{"empty when it goes down", "wrh.<wrwrw>", ""},
	}
	inEveryMode(t, func(t *testing.T, mode logrotateMode) {
		for _, script := range scripts {
			t.Run(script.name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					l, r := mode.setUp(t)
					l.header = script.header
					r.play("h>." + script.steps)
					r.finish()
					mode.expectNoGaps(t, r)
				})
			})
		}
	})
}

// inEveryMode runs several modes at once, since they mostly wait for the disk. It stays
// within the number of files whose truncations inotify is asked about.
func inEveryMode(t *testing.T, test func(*testing.T, logrotateMode)) {
	needProgram(t, "logrotate")
	var group errgroup.Group
	group.SetLimit(8)
	for name, mode := range logrotateModes {
		group.Go(func() error {
			t.Run(name, func(t *testing.T) { test(t, mode) })
			return nil
		})
	}
	require.NoError(t, group.Wait())
}

// A writer that does not append leaves NULs in front of its rows after each truncation.
func TestLogrotateTruncatesUnderAWriterThatKeepsItsOffset(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mode := logrotateModes["copytruncate gz"]
		l, r := mode.setUp(t)
		l.keepsOffset = true
		r.play("h>.w.wr.wrwr.w.<wrwrw>.r.<wr>")
		r.finish()
		mode.expectNoGaps(t, r)
	})
}

var logrotations = flag.Int("logrotations", 4, "how often the race with logrotate rotates in each mode, up to 48")

// Here the clock is real. The follower looks, stops and starts in the middle of rotations.
func TestFollowRacesLogrotate(t *testing.T) {
	inEveryMode(t, func(t *testing.T, mode logrotateMode) {
		if strings.Contains(mode.directives, "dateext") && !strings.Contains(mode.directives, "dateformat") {
			mode.directives += "; dateformat -%Y%m%d%H"
		}
		mode.directives = strings.NewReplacer("rotate 3; ", "", "dateyesterday; ", "").Replace(mode.directives)
		l, r := mode.setUp(t)
		l.hours = 1
		rng := rand.New(rand.NewPCG(*rotationSeed, uint64(len(mode.directives))))
		l.write(2)
		r.start()
		r.catchUp()
		for range *logrotations {
			l.write([]int{0, 1, 100, 5000}[rng.IntN(4)])
			restarts, delay := rng.IntN(3) == 0, time.Duration(rng.IntN(15_000))*time.Microsecond
			restarted := make(chan error, 1)
			time.AfterFunc(delay, func() {
				var err error
				if restarts {
					err = r.suspend()
					r.start()
				}
				restarted <- err
			})
			l.rotate()
			require.NoError(t, <-restarted)
		}
		l.write(2)
		r.finish()
		for _, gap := range r.gaps {
			assert.NotErrorIs(t, gap, source.ErrRowsLost)
			t.Log(gap)
		}
	})
}
