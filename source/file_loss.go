package source

import (
	"errors"
	"fmt"

	"github.com/braid/braid/internal/files/follow"
)

// gapError is a gap as an error.
type gapError struct{ follow.Gap }

func (g gapError) Error() string { return "rows may be missing: " + g.Cause }

func (g gapError) Is(target error) bool { return g.Certain && target == ErrRowsLost }

// reportGap counts a gap and tells of it, or fails on one that nobody has asked for.
func (f *follower) reportGap(file *follow.File) error {
	gap := &FileError{Path: f.file.path, Err: gapError{*file.Gap}}
	if file.Gap.Certain && f.file.onGap == nil {
		gap.Err = fmt.Errorf("%w; the option source.OnGap goes on without them", gap.Err)
		return gap
	}
	f.emitter.CountDropped(1)
	if f.file.onGap != nil {
		f.file.onGap(gap)
	}
	f.watcher.Drop(file)
	return nil
}

var errUnfinished = errors.New("the file was truncated or replaced before this line was finished")

// checkFinished makes a bad row of the half-written end of a file that is replaced.
// Should its writer finish the row after all, it is read too.
func (f *follower) checkFinished(p *part) error {
	rest := p.unreported()
	if rest == "" {
		return nil
	}
	p.Unfinished = true
	bad := &FileError{Path: p.file.Status().Name, Line: p.place().At.Line + 1, Text: rest, Err: errUnfinished}
	if f.file.onBadRow == nil {
		bad.Err = fmt.Errorf("%w; the option source.OnBadRow skips such rows", bad.Err)
		return bad
	}
	f.skip(bad)
	return nil
}

// reportUnfinished checks the replaced files as the source stops.
func (f *follower) reportUnfinished() error {
	_, files := f.watcher.Save()
	for _, file := range files {
		p, status := f.parts[file], file.Status()
		if p == nil || p.reading || !status.Replaced || status.Read < status.Size {
			continue
		}
		if err := f.checkFinished(p); err != nil {
			return err
		}
	}
	return nil
}
