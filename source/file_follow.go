package source

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/follow"
	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/listing"
	"github.com/braid/braid/stage"
)

// headerPatience is how long a join waits for the first row to show which columns
// hold numbers, in a file whose events are stamped on arrival.
const headerPatience = 200 * time.Millisecond

// backlogBytes is how much must be unread for a follower to be behind. A file that grows by less
// in each round is read as it is written, and is silent if those lines are no events.
const backlogBytes = 256 << 10

// follower reads the files that pass under one name. Each round reads what they
// hold, oldest first, and never blocks on any.
type follower struct {
	*fileReader
	watcher *follow.Watcher
	parts   map[*follow.File]*part
	saved   []partPlace // of the checkpoint that it went on from

	newest    rowReader // whose memory the next file inherits
	header    []string  // of a file that has no rows yet
	headerAge time.Time
}

// followFiles follows the path from a place until ctx ends.
func (r *fileReader) followFiles(ctx context.Context, from filePlace) error {
	r.emitter.CaughtUp(false)
	if strings.Contains(r.path, "*") && listing.IsPattern(r.path) {
		if _, err := listing.Expand(r.path); err == nil {
			return errors.New("source.Follow follows one name, not a pattern: give each file a source of its own, and merge them")
		}
	}
	watcher, err := follow.Watch(ctx, r.path, r.file.rotation, from.Watch)
	if err != nil {
		return err
	}
	f := &follower{fileReader: r, watcher: watcher, parts: map[*follow.File]*part{}, saved: from.Parts, newest: r.newDecoder()}
	defer f.close()
	f.newest.Restore(from.Memory)
	r.rows, r.locate = f.newest, f.locate
	if r.file.fromEnd && from.Watch == nil {
		err = f.skipToEnd(ctx)
	}
	for err == nil {
		err = f.round(ctx)
	}
	// A checkpoint keeps a half-written line for the next run. Otherwise it is lost.
	if errors.Is(err, stage.ErrStopped) && r.place == nil {
		if err := f.emitHeld(ctx); err != nil {
			return err
		}
		return f.reportUnfinished()
	}
	return err
}

func (f *follower) close() {
	for _, p := range f.parts {
		p.close()
	}
	f.watcher.Close()
}

// round reads what has arrived, or else waits for a moment.
func (f *follower) round(ctx context.Context) error {
	files, watchErr := f.watcher.Look()
	busy, keepsUp := false, f.keepsUp(files)
	if !keepsUp {
		f.emitter.CaughtUp(false)
	}
	for _, file := range files {
		before := file.Status()
		f.path = before.Name
		if err := f.read(ctx, file); err != nil {
			return err
		}
		busy = busy || file.Status().Read != before.Read
	}
	for _, file := range f.watcher.Spent(files) {
		if err := f.drop(file); err != nil {
			return err
		}
	}
	f.path = f.file.path
	if watchErr != nil {
		return watchErr
	}
	if err := f.describeByHeader(); err != nil {
		return err
	}
	if err := f.pause(ctx); err != nil {
		return err
	}
	if f.emitter.CaughtUp(keepsUp); !busy {
		time.Sleep(follow.Poll)
	}
	return context.Cause(ctx)
}

// keepsUp reports whether there is a file to read, and no backlog in any.
func (f *follower) keepsUp(files []*follow.File) bool {
	open, unread := false, int64(0)
	for _, file := range files {
		if file.Gap == nil {
			status := file.Status()
			open, unread = true, unread+max(status.Size-status.Read, 0)
		}
	}
	return open && unread < backlogBytes && !f.watcher.Waits()
}

// read emits the rows that have arrived in one file, or reports a gap.
func (f *follower) read(ctx context.Context, file *follow.File) error {
	if file.Gap != nil {
		return f.reportGap(file)
	}
	p := f.partOf(file)
	p.reading = true
	if p.text == nil {
		if err := f.begin(ctx, p); err != nil {
			return err
		}
	}
	if p.text != nil {
		if err := f.readRows(ctx, p.decoder); err != nil {
			return err
		}
	}
	if err := f.flush(); err != nil {
		return err
	}
	p.reading = false
	status := file.Status()
	if !status.Replaced {
		f.emitter.Progress(status.Read, max(status.Read, status.Size))
	}
	if status.Finished {
		return f.checkFinished(p)
	}
	return nil
}

// skipToEnd makes the rows of the file that has the name begin at its end.
func (f *follower) skipToEnd(ctx context.Context) error {
	files, err := f.watcher.Look()
	if err == nil && len(files) > 0 {
		f.partOf(files[0]).At, err = lines.End(fetcher{ctx, files[0]})
	}
	if err == nil {
		err = f.pause(ctx)
	}
	if err == nil && f.place != nil {
		// Saved at once, or a run after an early kill would skip to a later end. No
		// checkpoint waits for a source that has set its place, and if this one fails, so
		// does the run.
		_ = f.pipeline.Checkpoint(ctx)
	}
	return err
}

// describeByHeader names the columns of rows from the header alone, if a join must
// not wait for the first row to show which of them hold numbers.
func (f *follower) describeByHeader() error {
	c := &f.file.source
	if f.described || !f.file.findsColumns || len(f.header) == 0 || c.Columns != nil {
		return nil
	}
	patience := c.IdleTimeout
	if c.OnArrival {
		patience = headerPatience
	} else if c.IdleTimeout == 0 || c.ExpectFrom == nil {
		return nil
	}
	if time.Since(f.headerAge) < patience || !f.emitter.Joined() {
		return nil
	}
	f.file.found = f.header
	return f.announce(event.Times)
}

// drop lets go of a file that is spent.
func (f *follower) drop(file *follow.File) error {
	p := f.partOf(file)
	if err := f.checkFinished(p); err != nil {
		return err
	}
	if f.watcher.Drop(file) {
		p.close()
		delete(f.parts, file)
	}
	return nil
}

func (f *follower) locate(at *filePlace) {
	state, files := f.watcher.Save()
	at.Watch, at.Memory, at.Parts = &state, f.newest.Memory(), make([]partPlace, len(files))
	for i, file := range files {
		if file.Gap != nil {
			continue
		}
		p := f.partOf(file)
		at.Parts[i] = p.place()
		if saved := &state.Files[i]; !saved.Live && (p.reading || p.unreported() != "") {
			saved.Whole = false
		}
	}
}
