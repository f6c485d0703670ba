package appendfile

import (
	"context"
	"crypto/rand"
	"hash/crc32"
	"os"
)

// sampleSize is how many of a sink's first bytes, and of its last, tell its file from
// another. All of them would make a restart take longer the more has been written.
const sampleSize = 64 << 10

const putItBack = "put it back, or start afresh with an empty checkpoint folder"

// Mark is what a checkpoint holds of a file.
type Mark struct {
	Marked bool   `checkpoint:"Marked"` // there are checkpoints, and the first has been prepared
	Length int64  `checkpoint:"Length"` // the sink's later rows lie past it
	Sum    uint32 `checkpoint:"Sum"`    // of Own.Head and Own.Tail
	// PathSum, of the file's full path, stands in for Sum until the sink has written
	// something. Any file would pass for one with none of its rows.
	PathSum uint32 `checkpoint:"PathSum"`
	Own     own    `checkpoint:"Own"`
}

// own tells a sink's rows from those of others.
type own struct {
	Name    string `checkpoint:"Name"`    // of its journal
	Written int64  `checkpoint:"Written"` // the bytes of all its rows so far
	// Head and Tail are the first and the last of those, as far as they lie together.
	Head span `checkpoint:"Head"`
	Tail span `checkpoint:"Tail"`
	Cuts int  `checkpoint:"Cuts"` // how many cuts the mark's offsets allow for
	// Ended says that the input has ended, and that the journal is removed. So a
	// missing journal leaves no doubt: a run that wrote more would have made one.
	Ended bool `checkpoint:"Ended"`
	// Reopened says that a run wrote more after that. The journal now stays for
	// good, in case the job falls back on the checkpoint at which it had ended.
	Reopened bool `checkpoint:"Reopened"`
}

// note records that the sink's next rows stand at s.
func (m *Mark) note(s span) {
	o := &m.Own
	if o.Head.len() == 0 {
		o.Head = span{s.Start, s.Start}
	}
	if o.Head.End == s.Start {
		o.Head.End = min(s.End, o.Head.Start+sampleSize)
	}
	if o.Tail.End != s.Start {
		o.Tail.Start = s.Start
	}
	o.Tail = span{max(o.Tail.Start, s.End-sampleSize), s.End}
	o.Written += s.len()
	m.Length = s.End
}

// Prepare completes the mark for a checkpoint. The sink is paused, and has added all
// its rows.
func (f *File) Prepare(ctx context.Context) error {
	if err := f.Open(ctx); err != nil || f.in == nil {
		return err
	}
	return f.locked(ctx, func(size int64) (err error) {
		if !f.mark.Marked {
			if err := f.beginMark(size); err != nil {
				return err
			}
		}
		f.prepared, f.mark.PathSum = new(f.mark.Own), 0
		if f.mark.Own.Tail.End == 0 {
			f.mark.PathSum = f.pathSum()
		}
		f.mark.Sum, err = checksum(f.in, f.mark.Own.Head, f.mark.Own.Tail)
		return err
	})
}

func (f *File) pathSum() uint32 { return crc32.ChecksumIEEE([]byte(f.path)) }

// beginMark starts a job that has no checkpoint yet.
func (f *File) beginMark(size int64) error {
	if size == 0 {
		f.sweep()
	}
	if err := f.followCuts(); err != nil {
		return err
	}
	size, err := f.size() // a move may have been finished
	if err != nil {
		return err
	}
	f.mark.Marked, f.mark.Length, f.mark.Own.Name = true, size, rand.Text()[:12]
	return f.needJournal()
}

// Done drops from the journal what no checkpoint on disk needs, now that the one that
// was prepared is there. The one before it stays too, to fall back on.
func (f *File) Done(context.Context) error {
	if f.prepared == nil {
		return nil // the run has only just been restored
	}
	before := f.saved
	f.saved = f.prepared.Written
	if !f.mu.TryLock() {
		return nil // the sink is writing, and the next checkpoint will do as well
	}
	defer f.mu.Unlock()
	switch {
	case f.journal == nil:
		return nil
	case f.prepared.Ended && f.mark.Own.Ended:
		_ = f.journal.file.Close() // it is not needed any more
		f.journal = nil
		return os.Remove(f.journalPath())
	}
	return f.journal.trim(before)
}
