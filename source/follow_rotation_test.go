//go:build unix

package source_test

import (
	"fmt"
	"os"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// rename gives the followed file a suffix.
func (f *follower) rename(suffix string) { require.NoError(f.t, os.Rename(f.path, f.path+suffix)) }

// copyAndTruncate does what logrotate's option of that name does.
func (f *follower) copyAndTruncate(suffix string) {
	text, err := os.ReadFile(f.path)
	require.NoError(f.t, err)
	f.write(f.path+suffix, string(text))
	require.NoError(f.t, os.Truncate(f.path, 0))
}

// rowsFrom returns rows whose time and value count from first to last, and those values.
func rowsFrom(first, last int) (text string, values []float64) {
	var rows []byte
	for i := first; i <= last; i++ {
		rows, values = fmt.Appendf(rows, "%d,%d\n", i, i), append(values, float64(i))
	}
	return string(rows), values
}

func TestFollowSurvivesRotation(t *testing.T) {
	withFollower(t, "f.csv", func(f *follower) {
		f.add("time,v\n1,1\n", 1)
		f.rename(".1")
		f.add("")
		f.write(f.path+".1", "2,2\n") // the writer has not reopened yet
		f.add("time,v\n3,3\n", 2, 3)
		require.NoError(t, os.Remove(f.path))
		f.expect()
		f.add("4,4\n", 4)
		if runtime.GOOS != "linux" {
			f.expectOne(f.gaps, "there may have been more")
		}
	})
}

func TestFollowReadsEveryFileOfQuickRotations(t *testing.T) {
	withFollower(t, "f.csv", func(f *follower) {
		f.add("time,v\n1,1\n", 1)
		f.rename(".3")
		f.write(f.path, "v,time\n2,2\n")
		f.rename(".2")
		f.write(f.path, "time;v\n3;3\n")
		f.rename(".1")
		f.add("time,v\n4,4\n", 2, 3, 4)
	})
}

func TestFollowReadsRowsWrittenToARenamedFile(t *testing.T) {
	t.Parallel()
	withFollower(t, "f.csv", func(f *follower) {
		f.add("time,v\n1,1\n2,", 1)
		f.rename(".1")
		f.add("v,time\n")
		f.write(f.path+".1", "2\n3,3\n")
		f.add("4,14\n", 2, 3, 4)
		time.Sleep(time.Minute)
		f.write(f.path+".1", "15,5\n16,")
		f.expect(5)
		assert.Empty(t, f.bad)
		time.Sleep(6 * time.Second)
		f.expectOne(f.bad, "16,")
	})
}

func TestFollowReportsAnUnfinishedLineAtADrain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, p := newFollower(t, "f.csv"), stage.NewPipeline()
		done := f.start(p)
		f.add("time,v\n1,1\n2,", 1)
		f.rename(".1")
		f.add("3,")
		f.rename(".0")
		f.add("4,4\n5,", 4)
		p.Drain()
		require.NoError(t, <-done)
		require.Len(t, f.bad, 2)
		assert.Equal(t, []string{"2,", "3,"}, []string{<-f.bad, <-f.bad})
	})
}

func TestFollowLosesNothingBehindAStalledSink(t *testing.T) {
	t.Parallel()
	for name, rotate := range map[string]func(*follower, int){
		"removed":   func(f *follower, _ int) { require.NoError(t, os.Remove(f.path)) },
		"renamed":   func(f *follower, _ int) { f.rename(".old") },
		"truncated": func(f *follower, i int) { f.copyAndTruncate(fmt.Sprint("-2024010", i)) },
	} {
		t.Run(name, func(t *testing.T) {
			withFollower(t, "f.csv", func(f *follower) {
				f.stall <- struct{}{}
				for i := range 3 {
					text, _ := rowsFrom(i*20_000, i*20_000+19_999)
					f.add("time,v\n" + text)
					time.Sleep(time.Second)
					rotate(f, i+1)
				}
				time.Sleep(time.Second)
				<-f.stall
				_, want := rowsFrom(0, 59_999)
				f.expect(want...)
				for name != "renamed" && len(f.gaps) > 0 {
					assert.NotContains(t, <-f.gaps, "before all of it had been read")
				}
			})
		})
	}
}

func TestFollowFindsUnseenRowsInTheCopy(t *testing.T) {
	withFollower(t, "f.csv", func(f *follower) {
		f.add("time,v\n1,1\n", 1)
		f.write(f.path, "2,2\n")
		f.copyAndTruncate(".2")
		f.write(f.path, "3,3\n")
		f.copyAndTruncate(".1")
		f.add("4,4\n", 2, 3, 4)
		f.expectOne(f.gaps, "truncated")
	})
}

func TestFollowFailsOnAKnownLoss(t *testing.T) {
	text, _ := rowsFrom(2, 50_000)
	losses := map[string]func(*follower){
		"truncated before all of it had been read": func(f *follower) {
			f.stall <- struct{}{}
			f.add(text)
			require.NoError(t, os.Truncate(f.path, 0))
			<-f.stall
		},
	}
	if runtime.GOOS == "linux" {
		losses["removed or moved out of the folder"] = func(f *follower) {
			f.rename(".1")
			f.write(f.path, "2,2\n")
			require.NoError(t, os.Remove(f.path))
		}
	}
	for want, lose := range losses {
		synctest.Test(t, func(t *testing.T) {
			f := newFollower(t, "f.csv")
			done := f.start(stage.NewPipeline(stage.Capacity(8)))
			f.add("time,v\n1,1\n", 1)
			lose(f)
			err := <-done
			assert.ErrorContains(t, err, "f.csv: rows may be missing")
			assert.ErrorContains(t, err, want)
			assert.ErrorContains(t, err, "source.OnGap")
		})
	}
}

func TestFollowCountsAPossibleLoss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, p := newFollower(t, "f.log"), stage.NewPipeline()
		s := source.Lines(p, f.path, source.Follow())
		got := sink.Collect(s)
		go func() {
			f.add("one\n")
			require.NoError(t, os.Truncate(f.path, 0))
			f.add("two\n")
			p.Drain()
		}()
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, []string{"one", "two"}, got.Values())
		assert.EqualValues(t, 1, s.Stats().Dropped)
	})
}

func TestFollowGoesThroughASymbolicLink(t *testing.T) {
	withFollower(t, "current.csv", func(f *follower) {
		folder := t.TempDir()
		turnTo := func(day int) {
			target := fmt.Sprintf("%s/app-2024010%d.csv", folder, day)
			f.write(target, fmt.Sprintf("time,v\n%d,%d\n", day, day))
			require.NoError(t, os.Symlink(target, f.path+".new"))
			require.NoError(t, os.Rename(f.path+".new", f.path))
		}
		turnTo(1)
		f.expect(1)
		turnTo(2)
		turnTo(3)
		f.expect(2, 3)
	})
}
