package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/follow"
	"github.com/braid/braid/internal/lines"
	"github.com/braid/braid/internal/listing"
	"github.com/braid/braid/stage"
)

// headerPatience is how long a join waits for the first row to show which columns
// hold numbers, in a file whose events are stamped on arrival.
const headerPatience = 200 * time.Millisecond

var errUnfinished = errors.New("the file was truncated or replaced before this line was finished")

// follower reads the files that pass under one name. Each round reads what they
// hold, oldest first, and never blocks on any.
type follower[T any] struct {
	*fileReader[T]
	watcher *follow.Watcher
	parts   map[*follow.File]*part[T]
	saved   []partPlace // of the checkpoint that it went on from

	newest    rowReader // whose memory the next file inherits
	header    []string  // of a file that has no rows yet
	headerAge time.Time
}

// part is one of those files.
type part[T any] struct {
	partPlace
	file    *follow.File
	text    *lines.Growing // nil until the part has begun
	decoder decoder[T]
	tried   follow.Status // when its header was last looked for
	// caughtUp says that every whole row that was fetched has been read.
	caughtUp bool
}

// followFiles follows the path from a place until ctx ends.
func (r *fileReader[T]) followFiles(ctx context.Context, from filePlace) error {
	if strings.Contains(r.path, "*") && listing.IsPattern(r.path) {
		if _, err := listing.Expand(r.path); err == nil {
			return errors.New("source.Follow follows one name, not a pattern: give each file a source of its own, and merge them")
		}
	}
	watcher, err := follow.Watch(r.path, from.Watch)
	if err != nil {
		return err
	}
	f := &follower[T]{fileReader: r, watcher: watcher, parts: map[*follow.File]*part[T]{}, saved: from.Parts, newest: r.newDecoder()}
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
		return f.reportUnfinished()
	}
	return err
}

func (f *follower[T]) close() {
	for _, p := range f.parts {
		p.close()
	}
	f.watcher.Close()
}

func (p *part[T]) close() {
	if p.text != nil {
		p.text.Close()
	}
}

// round reads what has arrived, or else waits for a moment.
func (f *follower[T]) round(ctx context.Context) error {
	files, watchErr := f.watcher.Look()
	busy := false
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
	if err := f.pause(ctx); err != nil || busy {
		return err
	}
	time.Sleep(follow.Poll)
	return context.Cause(ctx)
}

// partOf returns the part that reads file.
func (f *follower[T]) partOf(file *follow.File) *part[T] {
	p := f.parts[file]
	if p == nil {
		p = &part[T]{file: file}
		if file.Saved >= 0 {
			p.partPlace = f.saved[file.Saved]
		}
		f.parts[file] = p
	}
	return p
}

func (f *follower[T]) read(ctx context.Context, file *follow.File) error {
	if file.Gap != nil {
		return f.reportGap(file)
	}
	p := f.partOf(file)
	if p.text == nil {
		if err := f.begin(ctx, p); err != nil || p.text == nil {
			return err
		}
	}
	p.caughtUp = false
	if err := f.readRows(ctx, p.decoder); err != nil {
		return err
	}
	p.caughtUp = true
	if err := f.flush(); err != nil {
		return err
	}
	status := file.Status()
	if !status.Replaced {
		f.emitter.Progress(status.Read, max(status.Read, status.Size))
	}
	if status.Finished {
		return f.checkFinished(p)
	}
	return nil
}

// begin opens a part at its place, or reads its header. If the file does not show
// yet where its rows start, the part stays as it is until the file has grown.
func (f *follower[T]) begin(ctx context.Context, p *part[T]) error {
	d := f.newDecoder()
	if p.Begun {
		d.Restore(p.Memory)
		text := lines.Grow(fetcher{ctx, p.file}, p.At)
		f.open(p, d, text, text.Start)
		return nil
	}
	status := p.file.Status()
	if status.Size == p.tried.Size && status.Replaced == p.tried.Replaced {
		return nil
	}
	p.tried = status
	d.Restore(f.newest.Memory())
	text := lines.Grow(fetcher{ctx, p.file}, lines.Place{})
	err := d.Start(text.Start)
	if errors.Is(err, io.EOF) || text.Starved() && !status.Replaced {
		text.Close()
		if err == nil && f.header == nil {
			f.header, f.headerAge = d.Names(), time.Now()
		}
		return nil
	} else if err != nil {
		text.Close()
		return err
	}
	cur := d.Cursor()
	if p.At.Offset > cur.Place().Offset {
		text.Close()
		text = lines.Grow(fetcher{ctx, p.file}, p.At)
		cur = text.Start
	}
	f.open(p, d, text, cur)
	return nil
}

func (f *follower[T]) open(p *part[T], d decoder[T], text *lines.Growing, cur lines.Cursor) {
	cur.NoWait = true
	d.Continue(cur)
	p.Begun, p.text, p.decoder = true, text, d
	f.newest = d
}

// fetcher reads a followed file until its context ends.
type fetcher struct {
	ctx context.Context
	*follow.File
}

func (f fetcher) Fetch(p []byte, offset int64) (int, error) {
	if f.ctx.Err() != nil {
		return 0, context.Cause(f.ctx)
	}
	return f.File.Fetch(p, offset)
}

// skipToEnd makes the rows of the file that has the name begin at its end.
func (f *follower[T]) skipToEnd(ctx context.Context) error {
	files, err := f.watcher.Look()
	if err == nil && len(files) > 0 {
		f.partOf(files[0]).At, err = lines.End(fetcher{ctx, files[0]})
	}
	if err != nil {
		return err
	}
	return f.pause(ctx)
}

// describeByHeader names the columns of rows from the header alone, if a join must
// not wait for the first row to show which of them hold numbers.
func (f *follower[T]) describeByHeader() error {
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

func (f *follower[T]) reportGap(file *follow.File) error {
	gap := &FileError{Path: f.file.path, Err: errors.New("rows may be missing: " + file.Gap.Cause)}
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

// checkFinished makes a bad row of the half-written end of a file that is replaced.
func (f *follower[T]) checkFinished(p *part[T]) error {
	if p.text == nil || p.Unfinished {
		return nil
	}
	cur := p.decoder.Cursor()
	rest := p.text.Rest(cur)
	if strings.Trim(rest, " \t\n\x00") == "" {
		return nil
	}
	p.Unfinished = true
	bad := &FileError{Path: p.file.Status().Name, Line: cur.Line + 1, Text: rest, Err: errUnfinished}
	if f.file.onBadRow == nil {
		bad.Err = fmt.Errorf("%w; the option source.OnBadRow skips such rows", bad.Err)
		return bad
	}
	f.skip(bad)
	return nil
}

// reportUnfinished checks the replaced files as the source stops.
func (f *follower[T]) reportUnfinished() error {
	_, files := f.watcher.Save()
	for _, file := range files {
		p := f.parts[file]
		if p == nil || !p.caughtUp || !file.Status().Replaced {
			continue
		}
		if err := f.checkFinished(p); err != nil {
			return err
		}
	}
	return nil
}

func (f *follower[T]) drop(file *follow.File) error {
	if p := f.parts[file]; p != nil {
		if err := f.checkFinished(p); err != nil {
			return err
		}
	}
	if f.watcher.Drop(file) && f.parts[file] != nil {
		f.parts[file].close()
		delete(f.parts, file)
	}
	return nil
}

func (f *follower[T]) locate(at *filePlace) {
	state, files := f.watcher.Save()
	at.Watch, at.Memory = &state, f.newest.Memory()
	for _, file := range files {
		var place partPlace
		if file.Gap == nil {
			place = f.partOf(file).place()
		}
		at.Parts = append(at.Parts, place)
	}
}

func (p *part[T]) place() partPlace {
	place := p.partPlace
	if p.text != nil {
		place.At, place.Memory = p.decoder.Cursor().Place(), p.decoder.Memory()
	}
	return place
}
