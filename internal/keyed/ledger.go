package keyed

import (
	"slices"

	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/checkpoints/image"
	"github.com/braid/braid/internal/checkpoints/vault"
)

// ledger knows which saved record stands for each key. A checkpoint appends the keys that have
// changed, in segments, and strikes their earlier records out. It also moves a few unchanged
// keys out of files that are mostly struck out; see compaction.go. So no checkpoint but the
// first saves every key, and none needs more memory than a segment.
type ledger struct {
	segments []*segment // by number; nil where one has gone
	extents  extents
	// entangled says that states share memory, so that they can be saved only all together.
	entangled bool

	// Scratch space. Garbage would let the heap grow to twice what the keys take.
	batch  codec.Batch
	keys   []keyRef
	listed []image.Part
}

// segment is a part that holds keys.
type segment struct {
	image.Part
	live int
}

// recordID is the number of a segment plus 1, times segmentSize, plus a place in it. 0 is none.
type recordID uint32

const (
	segmentSize  = 1 << 14 // records, at most
	segmentBytes = 1 << 20 // about
)

func (g *ledger) find(r recordID) (*segment, int) {
	return g.segments[r/segmentSize-1], int(r % segmentSize)
}

// add returns the ID of the first record of a new segment.
func (g *ledger) add(part image.Part) recordID {
	number := slices.Index(g.segments, nil)
	if number < 0 {
		number, g.segments = len(g.segments), append(g.segments, nil)
	}
	g.segments[number] = &segment{part, part.Live()}
	return recordID(number+1) * segmentSize
}

func (g *ledger) parts() []image.Part {
	g.listed = g.listed[:0]
	for _, s := range g.segments {
		if s != nil {
			g.listed = append(g.listed, s.Part)
		}
	}
	return g.listed
}

// reset forgets all that was saved.
func (g *ledger) reset(e *Engine) {
	g.segments, g.extents = nil, nil
	for _, s := range e.shards {
		s.changes = changes{}
	}
}

// strike says that a slot's record, if it has one, no longer counts.
func (g *ledger) strike(s *shard, id ID) (had bool) {
	if s.records[id] == 0 {
		return false
	}
	seg, place := g.find(s.records[id])
	seg.Strike(place)
	seg.live--
	s.records[id] = 0
	return true
}

// keyRef is a key that is to be saved.
type keyRef struct {
	shard int32
	id    ID
}

// save brings the segments up to date.
func (g *ledger) save(e *Engine, to *vault.Vault) error {
	// A state that has a lock may be changed from outside.
	if !g.entangled && !codec.HasLock(e.layout.state.Reflect) {
		g.write(e, g.outdated(e), to.NewParts())
		if !g.entangled && !e.states.ShareWrittenMemory() {
			return nil
		}
	}
	return g.saveTogether(e, to.NewParts())
}

// outdated strikes out the records that are to be replaced, and returns the keys that have none.
func (g *ledger) outdated(e *Engine) (keys []keyRef) {
	struck, before := 0, 0
	for _, s := range e.shards {
		s.cover()
		for id := range s.used() {
			struck += bit(g.strike(s, id))
		}
	}
	files := g.files()
	for _, f := range files {
		before += f.live
	}
	missing := e.Len() - before
	if moves := planMoves(files, missing, struck); len(moves) > 0 {
		missing += g.strikeMoved(e, moves)
	}
	g.dropEmptyFiles()

	keys = slices.Grow(g.keys[:0], missing)
	if missing <= e.Len()/8 {
		g.keys = keys
	}
	for i, s := range e.shards {
		for id := range s.used() {
			if s.holdsKey(id) {
				keys = append(keys, keyRef{int32(i), id})
			}
		}
		clear(s.changed)
	}
	return keys
}

// files sums up the segments of each file.
func (g *ledger) files() (files []fileUse) {
	places := map[int64]int{}
	for _, s := range g.segments {
		if s == nil {
			continue
		}
		i, known := places[s.Where.File]
		if !known {
			i, files = len(files), append(files, fileUse{number: s.Where.File})
			places[s.Where.File] = i
		}
		files[i].records += s.Count
		files[i].live += s.live
	}
	return files
}

// strikeMoved takes so many keys of each file for changed, and returns how many that was.
func (g *ledger) strikeMoved(e *Engine, moves map[int64]*int) (moved int) {
	left := make([]*int, 1+len(g.segments)) // by the number that a recordID has
	for i, s := range g.segments {
		if s != nil {
			left[1+i] = moves[s.Where.File]
		}
	}
	for _, s := range e.shards {
		for id, record := range s.records {
			if n := left[record/segmentSize]; n != nil && *n > 0 {
				*n--
				moved++
				g.strike(s, ID(id))
				s.noteUse(ID(id))
			}
		}
	}
	return moved
}

func (g *ledger) dropEmptyFiles() {
	g.extents = slices.DeleteFunc(g.extents, func(x extent) bool {
		seg, place := g.find(x.record)
		return !seg.Counts(place)
	})
	empty := map[int64]bool{}
	for _, f := range g.files() {
		empty[f.number] = f.live == 0
	}
	for i, s := range g.segments {
		if s != nil && empty[s.Where.File] {
			g.segments[i] = nil
		}
	}
}

// write saves keys in new segments, unless it finds their states entangled.
func (g *ledger) write(e *Engine, keys []keyRef, to *vault.PartWriter) {
	var added extents
	for len(keys) > 0 {
		batch := g.encode(e, keys[:min(len(keys), segmentSize)], segmentBytes)
		if batch.Err != nil { // perhaps only because it saw some of the states
			g.entangled = true
			return
		}
		first := g.store(batch, to, batch.Count == len(keys))
		for i, key := range keys[:batch.Count] {
			e.shards[key.shard].records[key.id] = first + recordID(i)
		}
		added, keys = added.with(batch.Extents, first), keys[batch.Count:]
	}
	g.extents = g.extents.merge(added)
	g.entangled = len(added) > 0 && g.extents.overlap()
}

// saveTogether saves all keys in one segment.
func (g *ledger) saveTogether(e *Engine, to *vault.PartWriter) error {
	g.reset(e)
	keys := make([]keyRef, 0, e.Len())
	for i, s := range e.shards {
		for id := s.first; id != 0; id = s.slotAt(id).next {
			keys = append(keys, keyRef{int32(i), id})
		}
	}
	batch := g.encode(e, keys, 0)
	if batch.Err != nil {
		return batch.Err
	}
	g.store(batch, to, true)
	// No slot knows its record, so none of them may count the next time.
	g.segments[0].live = 0
	g.entangled = extents(nil).merge(extents(nil).with(batch.Extents, 0)).overlap() || e.states.ShareWrittenMemory()
	return nil
}

func (g *ledger) encode(e *Engine, keys []keyRef, bytes int) *codec.Batch {
	g.batch.Shares = e.EventStates
	g.batch.Encode(e.saveOrigin, len(keys), bytes, func(out *codec.Encoder, i int) {
		if i%lookAhead == 0 {
			e.fetch(keys[i:min(i+lookAhead, len(keys))])
		}
		s := e.shards[keys[i].shard]
		s.saveKey(out, s.slotAt(keys[i].id))
	})
	return &g.batch
}

func (g *ledger) store(batch *codec.Batch, to *vault.PartWriter, last bool) (first recordID) {
	part := image.Part{Kind: plainKeys, Count: batch.Count}
	if len(batch.Extents) > 0 {
		part.Kind = keysWithRefs
	}
	part.Where = to.Add(batch.Data, last)
	return g.add(part)
}
