package appendfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/braid/braid/internal/files/atomicfile"
)

const (
	emptyJournalSize = recordHeadSize + 4
	// The sum of a short row gives the row away, so only the owner may read it.
	journalMode = 0o600
	// trimSize is the size from which a journal is worth writing anew.
	trimSize = 64 << 10
)

// journal is a file of records in the order of their seq. The first has no rows, and
// says from which seq on every write is recorded.
type journal struct {
	file *os.File
	size int64
}

// history is what a journal holds, parted at some seq.
type history struct {
	from      int64    // the seq from which it is complete
	later     []record // those from the parting on, as last corrected
	laterFrom int64    // the journal's size without them
}

// readJournal returns nil if there is no journal.
func readJournal(path string, parting int64) (*history, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	first, at := decodeRecord(data)
	if at == 0 {
		return nil, nil
	}
	h := &history{from: first.seq, laterFrom: int64(at)}
	for {
		r, size := decodeRecord(data[at:])
		if size == 0 {
			return h, nil // a record that is torn was not acted on
		}
		at += size
		switch last := len(h.later) - 1; {
		case r.seq < parting:
			h.laterFrom = int64(at)
		case last >= 0 && h.later[last].seq == r.seq:
			h.later[last] = r
		default:
			h.later = append(h.later, r)
		}
	}
}

// openJournal opens or creates a journal, and cuts it to a size.
func openJournal(path string, size int64) (*journal, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, journalMode)
	if err != nil {
		return nil, fmt.Errorf("with checkpoints, the sink keeps a journal beside its file, so it must be able to write to that folder: %w", err)
	}
	j := &journal{file: file}
	if err := j.rewind(size); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return j, nil
}

// rewind drops the records past a size.
func (j *journal) rewind(size int64) error {
	j.size = size
	if err := j.file.Truncate(size); err != nil {
		return err
	}
	return atomicfile.Sync(j.file)
}

func (j *journal) add(r *record) error {
	n, err := j.file.WriteAt(r.encode(), j.size)
	j.size += int64(n)
	return err
}

func (j *journal) addSynced(r *record) error {
	if err := j.add(r); err != nil {
		return err
	}
	return atomicfile.Sync(j.file)
}

// trim drops the records before a seq, if the journal is long.
func (j *journal) trim(before int64) error {
	if j.size < trimSize {
		return nil
	}
	path := j.file.Name()
	h, err := readJournal(path, before)
	if err != nil || h == nil || h.from >= before {
		return err
	}
	data := (&record{seq: before}).encode()
	for _, r := range h.later {
		data = append(data, r.encode()...)
	}
	if err := j.file.Close(); err != nil { // Windows cannot replace an open file
		return err
	}
	if err := replace(path, data, journalMode); err != nil {
		return err
	}
	trimmed, err := openJournal(path, int64(len(data)))
	if err == nil {
		*j = *trimmed
	}
	return err
}

// needJournal begins a journal, unless there is one.
func (f *File) needJournal() (err error) {
	if f.journal != nil {
		return nil
	}
	if f.journal, err = openJournal(f.journalPath(), 0); err != nil {
		return err
	}
	if err := f.journal.addSynced(&record{seq: f.mark.Own.Written}); err != nil {
		return err
	}
	return atomicfile.SyncFolder(filepath.Dir(f.path))
}

// addRecorded adds rows so that they can be taken back. planned is the file's size.
func (f *File) addRecorded(rows []byte, planned int64) error {
	if err := f.needJournal(); err != nil {
		return err
	}
	o := &f.mark.Own
	if o.Ended {
		o.Ended, o.Reopened = false, true
	}
	unrecorded := f.journal.size

	// The plan reaches the disk before the rows can, in case of a power cut.
	r := record{seq: o.Written, cuts: o.Cuts, planned: true, boot: thisBoot()}
	r.place(rows, planned)
	if err := f.journal.addSynced(&r); err != nil {
		return err
	}

	// That took a while. A kill meanwhile wrote no row, and another program may have.
	size, err := f.size()
	if err != nil {
		return err
	}
	r.planned = false
	if size != r.at.Start {
		r.place(rows, size)
	}
	if err := f.journal.add(&r); err != nil {
		return err
	}

	at, err := f.write(rows, size)
	if err != nil {
		if now, _ := f.size(); now == size { // it was taken back
			err = errors.Join(err, f.journal.rewind(unrecorded))
		}
		return err
	}
	if at != r.at.Start {
		r.place(rows, at)
		err = f.journal.add(&r)
	}
	f.mark.note(r.at)
	if err != nil || at == planned {
		return err
	}
	return atomicfile.Sync(f.journal.file)
}
