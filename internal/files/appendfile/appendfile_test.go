package appendfile

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sink drives a File as a sink and its pipeline do.
type sink struct {
	*File
	t     *testing.T
	path  string
	saved Mark // the last checkpoint
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "out") }

// newSink starts a job, and takes its first checkpoint.
func newSink(t *testing.T, path string) *sink {
	s := &sink{t: t, path: path}
	require.NoError(t, s.start())
	s.checkpoint()
	t.Cleanup(func() { s.Close() })
	return s
}

func (s *sink) start() error {
	s.File = New(s.path, new(s.saved))
	s.Lead = func(file *io.SectionReader) ([]byte, error) {
		last := []byte("\n")
		_, _ = file.ReadAt(last, file.Size()-1)
		if last[0] == '\n' {
			return nil, nil
		}
		return []byte("\n"), nil
	}
	return s.Open(s.t.Context())
}

// restart goes on from the last checkpoint, as after a kill.
func (s *sink) restart() {
	s.t.Helper()
	s.Close()
	require.NoError(s.t, s.start())
}

func (s *sink) checkpoint() {
	require.NoError(s.t, s.Prepare(s.t.Context()))
	s.saved = *s.mark
	require.NoError(s.t, s.Done(s.t.Context()))
}

func (s *sink) add(rows string) {
	s.t.Helper()
	for row := range strings.Lines(rows) {
		if !s.InDoubt() {
			break
		}
		adopted, err := s.Adopt(s.t.Context(), []byte(row))
		require.NoError(s.t, err)
		if adopted {
			rows = rows[len(row):]
		}
	}
	require.NoError(s.t, s.Add(s.t.Context(), []byte(rows)))
}

// echo appends as a program that knows nothing of sinks.
func echo(t *testing.T, path, text string) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	_, err = f.WriteString(text)
	require.NoError(t, err)
	require.NoError(t, f.Close())
}

func contents(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func rows(name string, from, to int) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&text, "%s-%d\n", name, i)
	}
	return text.String()
}

func hiddenFiles(t *testing.T, path string) []string {
	names, err := filepath.Glob(filepath.Join(filepath.Dir(path), ".*"))
	require.NoError(t, err)
	return names
}

// Several sinks and another program add to one file. At every moment it must hold, in
// order, all that was added and not taken back by its own writer.
func TestSinksTakeBackOnlyTheirOwnRows(t *testing.T) {
	type write struct {
		by        int
		text      string
		committed bool
	}
	for seed := range uint64(4) {
		rng, path := rand.New(rand.NewPCG(seed, 0)), newPath(t)
		sinks := []*sink{newSink(t, path), newSink(t, path), newSink(t, path)}
		var model []write
		for step := range 120 {
			by := rng.IntN(len(sinks))
			text := rows(fmt.Sprint(step), 0, 1+rng.IntN(1<<rng.IntN(15)))
			if seed%2 == 1 {
				text = strings.Repeat("same\n", 1+rng.IntN(3)) // the bytes tell nothing
			}
			switch rng.IntN(6) {
			case 0:
				echo(t, path, text)
				model = append(model, write{-1, text, true})
			case 1:
				sinks[by].checkpoint()
				for i := range model {
					model[i].committed = model[i].committed || model[i].by == by
				}
			case 2:
				sinks[by].restart()
				model = slices.DeleteFunc(model, func(w write) bool { return w.by == by && !w.committed })
			default:
				sinks[by].add(text)
				model = append(model, write{by, text, false})
			}
			var want strings.Builder
			for _, w := range model {
				want.WriteString(w.text)
			}
			require.True(t, want.String() == contents(t, path), "seed %d, step %d", seed, step)
		}
	}
}

func TestATornWriteIsTakenBack(t *testing.T) {
	for name, c := range map[string]struct{ after, want string }{
		"at the end":          {"", ""},
		"ended by a sink":     {"\nother\n", "other\n"},
		"run into by another": {"other\n", "other\n"},
	} {
		path := newPath(t)
		s := newSink(t, path)
		s.add("kept\n")
		s.checkpoint()
		s.add(rows("lost", 0, 5000))
		require.NoError(t, os.Truncate(path, 3*pageSize))
		require.NotEqual(t, "\n", contents(t, path)[3*pageSize-1:])
		echo(t, path, c.after)
		s.restart()
		assert.Equal(t, "kept\n"+c.want, contents(t, path), name)
	}
}

func TestAWriteTornWithinAPageIsFinished(t *testing.T) {
	path := newPath(t)
	s := newSink(t, path)
	s.add(rows("a", 0, 2000))
	require.NoError(t, os.Truncate(path, 5000))
	s.restart()
	s.add(rows("a", 0, 3000))
	assert.Equal(t, rows("a", 0, 3000), contents(t, path))
}

func TestPagesThatAPowerCutLeftEmptyAreTakenBack(t *testing.T) {
	path := newPath(t)
	s := newSink(t, path)
	s.add(rows("a", 0, 3000))
	data := []byte(contents(t, path))
	clear(data[pageSize : 2*pageSize])
	clear(data[3*pageSize:])
	require.NoError(t, os.WriteFile(path, data, 0o600))
	s.restart()
	assert.Empty(t, contents(t, path))
}

func TestRowsInThePlaceOfAWriteThatNeverCameStay(t *testing.T) {
	die := func(planned bool, boot uint32, mine, others string) string {
		path := newPath(t)
		s := newSink(t, path)
		before := strings.Repeat("x", pageSize-4) + "\n" // so that the first page has only three bytes
		echo(t, path, before)
		r := record{planned: planned, boot: boot}
		r.place([]byte(mine), int64(len(before)))
		require.NoError(t, s.journal.add(&r))
		echo(t, path, others)
		s.restart()
		return strings.TrimPrefix(contents(t, path), before)
	}
	assert.Equal(t, "2024,b\n", die(false, thisBoot(), "2024,a\n", "2024,b\n"))
	assert.Equal(t, "b\n", die(false, thisBoot(), "2024,a\n", "b\n"))
	assert.Empty(t, die(true, thisBoot()+1, "2024,a\n", "2024,a\n"), "after a power cut, only the plan may be left")
	if runtime.GOOS == "linux" {
		assert.Equal(t, "2024,a\n", die(true, thisBoot(), "2024,a\n", "2024,a\n"))
	}
}

func TestAMoveIsFinishedAfterAKillAtAnyStep(t *testing.T) {
	for steps := range 5 {
		path := newPath(t)
		a, b := newSink(t, path), newSink(t, path)
		a.add("a-kept\n")
		a.checkpoint()
		a.add("a-lost\n")
		b.add("b-kept\n")
		b.checkpoint()

		list, err := a.beginMove([]span{{7, 14}})
		require.NoError(t, err)
		for _, step := range []func() error{
			func() error { return os.WriteFile(path, []byte("a-kept\nb-kost\nb-kept\n"), 0o600) },
			func() error { return a.copyBack(list.Move) },
			func() error { list.Move.Copied = true; return a.writeCuts(list) },
			func() error { _, err := a.cutRoom(list.Move.room()); return err },
		}[:steps] {
			require.NoError(t, step())
		}
		b.add("b-more\n") // any sink finishes it
		a.restart()
		assert.Equal(t, "a-kept\nb-kept\nb-more\n", contents(t, path), "after %d steps", steps)
		b.restart()
		assert.Equal(t, "a-kept\nb-kept\n", contents(t, path))
		assert.NoFileExists(t, a.beside(movingName))
	}
}

func TestRowsThatComeDuringAMoveStay(t *testing.T) {
	path := newPath(t)
	s := newSink(t, path)
	s.add("a\n")
	echo(t, path, "before\n")
	_, err := s.beginMove([]span{{0, 2}})
	require.NoError(t, err)
	echo(t, path, "during\n")
	s.restart()
	s.add("a\n")
	assert.Equal(t, "before\nduring\na\n", contents(t, path))
}

func TestAMoveLeavesAnotherFileAlone(t *testing.T) {
	path := newPath(t)
	s := newSink(t, path)
	echo(t, path, "first\n")
	s.add("a\n")
	echo(t, path, "last\n")
	_, err := s.beginMove([]span{{6, 8}})
	require.NoError(t, err)
	s.Close()
	require.NoError(t, os.WriteFile(path, []byte(rows("new", 0, 9)), 0o600))
	assert.ErrorContains(t, s.start(), "has changed since a run died")
	assert.Equal(t, rows("new", 0, 9), contents(t, path))
}

func TestWithoutAJournalRowsAreFoundAndNoneIsRemoved(t *testing.T) {
	path := newPath(t)
	s := newSink(t, path)
	s.add(rows("a", 0, 10))
	s.checkpoint()
	long := strings.Repeat("x", 200_000) + "\n"
	s.add(rows("a", 10, 20_000))
	echo(t, path, "other"+long)
	s.add(long + rows("a", 20_000, 20_010))
	want := contents(t, path) + "new\n"
	s.Close()
	require.NoError(t, os.Remove(s.journalPath()))

	s.restart()
	s.add(rows("a", 10, 15))
	s.checkpoint()
	for range 2 {
		s.restart()
		s.add(rows("a", 15, 20_000) + long + rows("a", 20_000, 20_010) + "new\n")
		require.True(t, want == contents(t, path))
	}
}

func TestRowsThatAnEditHasShiftedAreNotDoubled(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells an edit from a power cut")
	}
	path := newPath(t)
	s := newSink(t, path)
	s.add("a\n")
	s.add("b\n")
	require.NoError(t, os.WriteFile(path, []byte("typed\na\nb\n"), 0o600))
	s.restart()
	s.add("a\nb\nc\n")
	assert.Equal(t, "typed\na\nb\nc\n", contents(t, path))
}

func TestTheJournalStaysShortAndCoversTheCheckpointBefore(t *testing.T) {
	path := newPath(t)
	s := newSink(t, path)
	var marks []Mark
	for round := range 4 {
		s.add(rows("a", round, round+1))
		for range trimSize / emptyJournalSize { // as many writes would
			require.NoError(t, s.journal.add(&record{seq: s.mark.Own.Written}))
		}
		s.checkpoint()
		marks = append(marks, s.saved)
	}
	assert.Less(t, s.journal.size, int64(2*trimSize))

	s.saved = marks[2]
	s.restart()
	assert.Equal(t, rows("a", 0, 3), contents(t, path))
	s.add(rows("a", 3, 5))
	s.saved = marks[0] // as from a backup
	s.restart()
	s.add(rows("a", 1, 6))
	assert.Equal(t, rows("a", 0, 6), contents(t, path))
}

func TestAJobThatHasEndedLeavesNothingAndCanGoOn(t *testing.T) {
	path := newPath(t)
	s := newSink(t, path)
	end := func() {
		require.NoError(t, s.End(t.Context()))
		s.checkpoint()
	}
	s.add("same\n")
	end()
	first := s.saved
	s.restart()
	end()
	assert.Empty(t, hiddenFiles(t, path))

	echo(t, path, "same\n")
	for range 2 {
		s.restart()
		s.add("same\n")
		end()
		assert.Equal(t, "same\nsame\nsame\n", contents(t, path))
		s.saved = first
	}
}

func TestAFreshFileLosesTheHiddenFilesOfAnEarlierOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), strings.Repeat("n", 250))
	old := newSink(t, path)
	old.add("a\n")
	echo(t, path, "b\n")
	old.restart()
	old.add("a\n")
	old.Close()
	require.Len(t, hiddenFiles(t, path), 2)
	require.NoError(t, os.Remove(path))
	assert.Equal(t, []string{newSink(t, path).journalPath()}, hiddenFiles(t, path))
}

func TestAFileThatIsTakenAwayFailsTheNextWrite(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows keeps an open file in its place")
	}
	for want, change := range map[string]func(string) error{
		"was removed or replaced": os.Remove,
		"was moved":               func(path string) error { return os.Rename(path, path+".1") },
		"has 0 bytes":             func(path string) error { return os.Truncate(path, 0) },
	} {
		s := newSink(t, newPath(t))
		s.add("a\n")
		require.NoError(t, change(s.path))
		assert.ErrorContains(t, s.Add(t.Context(), []byte("b\n")), want)
	}
}

func TestASinkWaitsForAnothersLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := newPath(t)
		a, b := newSink(t, path), newSink(t, path)
		require.True(t, a.tryLock())
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		require.ErrorIs(t, b.Add(ctx, []byte("early\n")), context.DeadlineExceeded)
		a.unlock()
		b.add("b\n")
		assert.Equal(t, "b\n", contents(t, path))
	})
}

func TestATornJournalKeepsItsWholeRecords(t *testing.T) {
	path := newPath(t)
	s := newSink(t, path)
	s.add("a\n")
	whole := s.journal.size
	s.add(rows("b", 0, 2000))
	data := contents(t, s.journalPath())
	for size := whole; size < whole+emptyJournalSize+12; size++ {
		require.NoError(t, os.WriteFile(path+".torn", []byte(data[:size]), 0o600))
		h, err := readJournal(path+".torn", 0)
		require.NoError(t, err)
		require.Len(t, h.later, 1)
		require.Equal(t, span{0, 2}, h.later[0].at)
	}
}
