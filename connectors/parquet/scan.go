package parquet

import (
	"fmt"
	"path/filepath"

	"github.com/braid/braid/connectors/parquet/internal/decode"
	"github.com/braid/braid/connectors/parquet/internal/records"
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/stage"
)

// chunkCells is the most values that are read in one go, unless a row has more.
const chunkCells = 8192

// emitter is the methods of a [stage.Emitter] that do not depend on its type.
type emitter interface {
	BatchSize() int
	Describe(event.Kind, []string) error
	Progress(done, total int64)
}

// scan is one run of a source.
type scan struct {
	file    File
	layouts layouts
	values  room
	indexes []event.Index
	emitter emitter
	send    func([]event.Index, untyped.Slice) error // the EmitBatch of the emitter
	place   *stage.Place[position]

	at          position
	footers     uint32     // the sum of those up to and with the current file's
	kind        event.Kind // of the files so far
	read, total int64      // the bytes of the files before this one, and of all
}

func (s *scan) run() error {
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
func (s *scan) readPart(p part) error {
	f, err := decode.Open(p.path)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := s.identify(p, f); err != nil {
		return err
	}
	members := s.layouts.in(f)
	t, err := bindTable(f, s.file, members, s.at.Row)
	if err != nil {
		return err
	}
	if err := s.describe(t.kind); err != nil {
		return err
	}
	s.place.Set(s.at)
	most := max(1, chunkCells/(len(members)+1))
	for s.at.Row < f.Rows {
		s.emitter.Progress(s.read+int64(float64(s.at.Row)/float64(f.Rows)*float64(p.size)), s.total)
		n := min(int64(min(most, s.emitter.BatchSize())), f.Rows-s.at.Row)
		if err := s.emit(t, int(n)); err != nil {
			return err
		}
		s.at.Row += n
		s.place.Set(s.at)
	}
	return nil
}

// identify records which file the position is in.
func (s *scan) identify(p part, f *decode.File) (err error) {
	if !s.place.Checkpointed() {
		return nil
	}
	if s.footers, err = sumFile(s.at.Footers, f, f.Size, 0); err != nil {
		return err
	}
	s.at.Name = filepath.Base(p.path)
	s.at.Sum, err = sumFile(0, f, f.Size, headSize)
	return err
}

func (s *scan) describe(kind event.Kind) error {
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
func (s *scan) emit(t *table, n int) error {
	indexRecords, valueRecords := records.Of(records.Resize(&s.indexes, n), 1), s.values.reserve(n)
	if t.scatters {
		s.values.clear()
	}
	for _, c := range t.columns {
		dst := valueRecords
		if c.isIndex {
			dst = indexRecords
		}
		if at, err := c.Read(dst); err != nil {
			return fmt.Errorf("row %d, column %q: %w", s.at.Row+int64(at), c.name, err)
		}
	}
	return s.send(s.indexes, s.values.filled())
}
