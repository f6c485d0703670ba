package source

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/braid/braid/internal/files/follow"
	"github.com/braid/braid/internal/files/lines"
)

// part is one of the files that pass under a followed name.
type part struct {
	partPlace
	file    *follow.File
	text    *lines.Growing // nil until the part has begun
	decoder decoder
	reading bool // rows may have been fetched that are yet to be emitted

	tried    follow.Status // when its header was last looked for
	headless string        // what it held then, if that was not even a whole line
}

// partOf returns the part that reads file.
func (f *follower) partOf(file *follow.File) *part {
	p := f.parts[file]
	if p == nil {
		p = &part{file: file}
		if file.Saved >= 0 {
			p.partPlace = f.saved[file.Saved]
		}
		f.parts[file] = p
	}
	return p
}

// begin opens a part at its place, or reads its header. If the file does not show
// yet where its rows start, the part stays as it is until the file has grown.
func (f *follower) begin(ctx context.Context, p *part) error {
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
		p.headless = ""
		if errors.Is(err, io.EOF) {
			p.headless = text.Rest(text.Start)
		}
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

func (f *follower) open(p *part, d decoder, text *lines.Growing, cur lines.Cursor) {
	cur.NoWait = true
	d.Continue(cur)
	if j, joins := d.rowReader.(*joiner); joins {
		j.replaced = func() bool { return p.file.Status().Replaced }
	}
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

func (p *part) place() partPlace {
	place := p.partPlace
	if p.text != nil {
		place.At, place.Memory = p.decoder.Cursor().Place(), p.decoder.Memory()
	}
	return place
}

// unreported returns the half-written row at the end of the part, unless that has
// been reported.
func (p *part) unreported() string {
	if p.Unfinished {
		return ""
	}
	rest := p.headless
	if p.text != nil {
		rest = p.text.Rest(p.decoder.Cursor())
	}
	return strings.Trim(rest, " \t\n\x00")
}

func (p *part) close() {
	if p.text != nil {
		p.text.Close()
	}
}
