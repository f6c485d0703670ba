package parquet

import (
	"fmt"
	"path/filepath"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// chunkCells is the most values that are read in one go, unless a row has more.
const chunkCells = 8192

// scan is one run of a source.
type scan[T any] struct {
	file    File
	layouts layouts
	values  room[T]
	indexes valueRoom[event.Index]
	emitter *stage.Emitter[T]
	place   *stage.Place[position]

	at          position
	footers     uint32     // the sum of those up to and with the current file's
	kind        event.Kind // of the files so far
	read, total int64      // the bytes of the files before this one, and of all
}

func (s *scan[T]) run() error {
	parts, err := listParts(s.file.Path)
	if err != nil {
		return err
	}
	s.at, _ = s.place.Restored()
	if err := s.at.check(parts); err != nil {
		return err
	}
	if s.at.Footers == 0 {
		if s.at.Footers, err = sumParts(parts[:s.at.Part], 0); err != nil {
			return err
		}
	}
	for i, p := range parts {
		s.total += p.size
		if i < s.at.Part {
			s.read += p.size
		}
	}
	for _, p := range parts[s.at.Part:] {
		err := s.readPart(p)
		if err != nil && p.path != s.file.Path { // or else the stage's name says which file
			return fmt.Errorf("%s: %w", p.path, err)
		}
		if err != nil {
			return err
		}
		s.read += p.size
		s.at = position{Part: s.at.Part + 1, EarlierSum: p.addTo(s.at.EarlierSum), Footers: s.footers}
	}
	s.emitter.Progress(s.total, s.total)
	return nil
}

// readPart emits the rows of a file from s.at on.
func (s *scan[T]) readPart(p part) error {
	t, err := openTable(p.path)
	if err != nil {
		return err
	}
	defer t.close()
	if err := s.identify(p, t); err != nil {
		return err
	}
	members := s.layouts.in(t.footer)
	if err := t.bind(s.file, members, s.at.Row); err != nil {
		return err
	}
	if err := s.describe(t.kind); err != nil {
		return err
	}
	s.place.Set(s.at)
	most := max(1, chunkCells/(len(members)+1))
	for s.at.Row < t.rows {
		s.emitter.Progress(s.read+int64(float64(s.at.Row)/float64(t.rows)*float64(p.size)), s.total)
		n := min(int64(min(most, s.emitter.BatchSize())), t.rows-s.at.Row)
		if err := s.emit(t, int(n)); err != nil {
			return err
		}
		s.at.Row += n
		s.place.Set(s.at)
	}
	return nil
}

// identify records which file the position is in.
func (s *scan[T]) identify(p part, t *table) (err error) {
	if !s.place.Checkpointed() {
		return nil
	}
	if s.footers, err = sumFile(s.at.Footers, t.file, t.size, 0); err != nil {
		return err
	}
	s.at.Name = filepath.Base(p.path)
	s.at.Sum, err = sumFile(0, t.file, t.size, headSize)
	return err
}

func (s *scan[T]) describe(kind event.Kind) error {
	switch s.kind {
	case kind:
		return nil
	case event.Unknown:
		s.kind = kind
		return s.emitter.Describe(kind, nil)
	}
	return fmt.Errorf("its index is %v, but that of the files before it is %v", kind, s.kind)
}

// emit reads and emits the next n rows.
func (s *scan[T]) emit(t *table, n int) error {
	indexRecords, valueRecords := s.indexes.reserve(n), s.values.reserve(n)
	if t.scatters {
		s.values.clear()
	}
	for _, c := range t.columns {
		dst := valueRecords
		if c.isIndex {
			dst = indexRecords
		}
		if at, err := c.read(dst); err != nil {
			return fmt.Errorf("row %d, column %q: %w", s.at.Row+int64(at), c.name, err)
		}
	}
	return s.emitter.EmitBatch(s.indexes.filled(), s.values.filled())
}
