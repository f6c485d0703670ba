package source_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleMultiline() {
	log := strings.NewReader("2024-03-14 ERROR no such user\n\tat Users.find\n\tat Main.run\n2024-03-14 INFO stopped\n")
	p := stage.NewPipeline()
	dated := regexp.MustCompile(`^\d{4}-\d\d-\d\d `)
	records := source.Lines(p, "app.log", source.Multiline(dated.MatchString), source.FromReader(log))
	got := sink.Collect(records)
	err := p.Run(context.Background())
	fmt.Printf("%q %v\n", got.Values(), err)
	// Output: ["2024-03-14 ERROR no such user\n\tat Users.find\n\tat Main.run" "2024-03-14 INFO stopped"] <nil>
}

// numbered begins a record at each line that begins with a digit.
func numbered() source.FileOption {
	return source.Multiline(func(line string) bool { return line != "" && line[0] >= '0' && line[0] <= '9' })
}

func TestRecordsOfSeveralLines(t *testing.T) {
	const text = "banner\r\n1 a\r\n b\r\n\r\n c\r\n\r\n2 d\r\n3 e\r\n f"
	want := []string{"banner", "1 a\n b\n\n c", "2 d", "3 e\n f"}
	folder := saveFiles(t, map[string]string{"1.log": text, "2.log": zipped(t, text)})
	p := stage.NewPipeline()
	stored := sink.Collect(source.Lines(p, folder+"*.log", numbered()))
	piped := sink.Collect(source.Lines(p, "pipe", numbered(), trickle(text)))
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, append(want, want...), stored.Values(), "no record spans two files")
	assert.Equal(t, want, piped.Values())

	_, err := printLog(t, "1 a\n b\n2 timeless\n c\n", numbered())
	var bad *source.FileError
	require.ErrorAs(t, err, &bad)
	assert.Equal(t, 3, bad.Line)
	assert.Equal(t, "2 timeless\n c", bad.Text)
}

func TestAPipeThatFailsGivesUpItsLastRecord(t *testing.T) {
	var got []string
	p := stage.NewPipeline()
	broken := io.MultiReader(strings.NewReader("1 a\n b\n"), iotest.ErrReader(io.ErrClosedPipe))
	sink.Discard(source.LinesFunc(p, "pipe", func(record string) (time.Time, int, error) {
		got = append(got, record)
		return time.Unix(1, 0), 0, nil
	}, numbered(), source.FromReader(broken)))
	assert.ErrorIs(t, p.Run(t.Context()), io.ErrClosedPipe)
	assert.Equal(t, []string{"1 a\n b"}, got)
}

func TestARecordPastTheLimitIsOneBadRow(t *testing.T) {
	t.Parallel()
	text := "1 a\n2 b\n" + strings.Repeat(strings.Repeat("x", 1<<20)+"\n", 18) + "3 c\n"
	_, err := printLog(t, text, numbered())
	assert.ErrorContains(t, err, "line 2: its record is longer than the limit of 16 MiB")
	var bad []int
	got, err := printLog(t, text, numbered(), source.OnBadRow(func(e *source.FileError) { bad = append(bad, e.Line) }))
	require.NoError(t, err)
	assert.Equal(t, "01Z,a 03Z,c", got)
	assert.Equal(t, []int{2}, bad)
}

func TestRecordsGoOnFromACheckpoint(t *testing.T) {
	var text strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&text, "%d\n%s", i, strings.Repeat("\tat some.where\n", i%17))
	}
	path := saveFile(t, "app.log", text.String())
	wire := func(p *stage.Pipeline) stage.Stream[event.Row] {
		return operators.Map(source.Lines(p, path, numbered()), func(s string) event.Row { return event.Row{float64(len(s))} })
	}
	whole, cut := newResumable(t, wire), newResumable(t, wire)
	_, err := whole.run(-1)
	require.NoError(t, err)
	for completed := false; !completed; {
		completed, err = cut.run(700)
		require.NoError(t, err)
	}
	assert.Equal(t, 3001, strings.Count(whole.out.String(), "\n"))
	assert.True(t, whole.out.String() == cut.out.String(), "the outputs differ")
}

// followRecords follows a file for the length of a script, and returns the lengths of
// the records to the follower.
func (f *follower) followRecords(p *stage.Pipeline, stop func(), script func(), opts ...source.FileOption) {
	records := source.LinesFunc(p, f.path, func(record string) (time.Time, int, error) {
		at, _, err := parseSecond(record)
		return at, strings.Count(record, "\n") + 1, err
	}, append(opts, numbered(), source.Follow())...)
	sink.Func(records, func(e event.Event[int]) error {
		f.values <- float64(e.Value)
		return nil
	})
	done := make(chan error, 1)
	go func() { done <- p.Run(f.t.Context()) }()
	script()
	stop()
	require.NoError(f.t, <-done)
}

func TestTheLastRecordOfAFollowedFile(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f, p := newFollower(t, "app.log"), stage.NewPipeline()
		f.followRecords(p, p.Drain, func() {
			f.add("1 a\n b\n")
			f.add(" c\n2 a\n", 3)
			time.Sleep(time.Second)
			f.expect(1) // after a silence

			f.add("3 a\n half a li")
			time.Sleep(time.Minute)
			f.add("ne\n4 a\n b\n c\n", 2)

			require.NoError(t, os.Rename(f.path, f.path+".1"))
			f.add("5 a\n6 a\n b\n", 3, 1) // before those of the next file
		})
		f.expect(2) // at a drain
	})
}

func TestARecordThatWaitsIsKeptForTheNextRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, state := newFollower(t, "app.log"), t.TempDir()
		p := stage.NewPipeline(stage.Checkpoints(state, time.Hour))
		f.followRecords(p, p.Suspend, func() { f.add("1 a\n2 a\n b\n", 1) })
		f.write(f.path, " c\n")
		require.NoError(t, os.Rename(f.path, f.path+".1"))
		f.write(f.path, "3 a\n4 a\n")
		p = stage.NewPipeline(stage.Checkpoints(state, time.Hour))
		f.followRecords(p, p.Suspend, func() { f.expect(3, 1) })
	})
}

func TestAnIdleTimeoutDoesNotMakeAWaitingRecordLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, p := newFollower(t, "app.log"), stage.NewPipeline()
		f.followRecords(p, p.Drain, func() {
			for range 3 {
				f.write(f.path, fmt.Sprintf("%d a\n b\n", time.Now().Unix()))
				time.Sleep(5 * time.Second)
			}
			f.expect(2, 2, 2)
		}, source.IdleTimeout(50*time.Millisecond), source.Lateness(400*time.Millisecond))
	})
}
