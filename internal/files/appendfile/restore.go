package appendfile

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
)

// restore brings the file back to the mark, as far as this sink's rows go.
func (f *File) restore(size int64) error {
	o := &f.mark.Own
	f.saved = o.Written
	sum, err := checksum(f.in, o.Head, o.Tail)
	if err != nil {
		return err
	}
	if sum != f.mark.Sum {
		return fmt.Errorf("%s has changed since the checkpoint: %s", f.path, putItBack)
	}
	h, err := readJournal(f.journalPath(), o.Written)
	switch {
	case err != nil:
		return err
	case h == nil && o.Ended:
		return nil
	case h == nil && size > f.mark.Length && f.mark.PathSum != 0 && f.mark.PathSum != f.pathSum():
		return fmt.Errorf("%s is not the file that the checkpoint was taken with: %s", f.path, putItBack)
	case h == nil:
		return f.beginDoubt()
	}
	mine, certain, err := f.findAll(h.later, size)
	if err != nil {
		return err
	}
	if certain {
		if err := f.takeBack(mine, size); err != nil {
			return err
		}
	}
	if certain && h.from <= o.Written {
		f.journal, err = openJournal(f.journalPath(), h.laterFrom)
		return err
	}
	o.Reopened, o.Ended = o.Reopened || o.Ended, false
	if err := os.Remove(f.journalPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return f.beginDoubt()
}

// findAll returns the bytes of the file that are the rows of records, if that is
// certain.
func (f *File) findAll(records []record, size int64) (mine []span, certain bool, err error) {
	list, err := f.readCuts()
	if err != nil {
		return nil, false, err
	}
	for i, r := range records {
		start, gone := list.follow(r.at.Start, r.cuts)
		noPowerCut := r.boot != 0 && r.boot == thisBoot()
		if gone || r.planned && noPowerCut {
			continue
		}
		found, certain, err := f.find(&r, start, size)
		if err != nil || !certain {
			return nil, false, err
		}
		wasWhole := noPowerCut && i < len(records)-1
		if wasWhole && found.len() < r.at.len() && found.End < size {
			return nil, false, nil // someone has edited the file, and the rows may stand elsewhere
		}
		mine = extend(mine, found)
	}
	return mine, true, nil
}

// find returns as much of a record's rows as stands in the file at start. That may be
// none or a part, if the process died before or during the write, and others' rows may
// stand in place of the rest.
func (f *File) find(r *record, start, size int64) (found span, certain bool, err error) {
	data := make([]byte, max(0, min(r.at.len(), size-start)))
	if _, err := f.in.ReadAt(data, start); err != nil {
		return span{}, false, err
	}
	n := r.matching(data)
	head, rest := data[:n], data[n:]
	found = span{start, start + int64(n)}
	endsInLine := n > 0 && head[n-1] != '\n'
	switch {
	case len(rest) == 0:
		return found, true, nil
	case endsInLine && rest[0] == '\n': // the next writer ended the torn line
		found.End++
		return found, true, nil
	case start+int64(len(data)) == size && data[len(data)-1] != '\n':
		return span{}, false, nil // the file ends in a line that is torn, but not at a page
	case n >= pageSize:
		return found, true, nil
	}
	// So few bytes may as well be the start of another writer's rows.
	return span{}, !bytes.Contains(head, []byte("\n")), nil
}

// matching returns how many bytes at the start of data are whole pages of the record.
// After a power cut, a page that never reached the disk holds zeros.
func (r *record) matching(data []byte) (n int) {
	sums := r.sums
	for page := range r.at.pages() {
		end := n + int(page.len())
		if end > len(data) {
			break
		}
		lost := bytes.Count(data[n:end], []byte{0}) == end-n
		if !lost && crc32.ChecksumIEEE(data[n:end]) != sums[0] {
			break
		}
		n, sums = end, sums[1:]
	}
	return n
}
