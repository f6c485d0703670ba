package operators

import (
	"sync/atomic"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// Seam is where a history ended. Its methods are safe from any goroutine.
type Seam struct {
	end     atomic.Pointer[event.Index] // nil until the history has ended
	overlap atomic.Int64
}

// Live reports whether an index lies after the history. Ask it downstream, with
// the index of an event or a bar, before acting on the world. The history's last
// index is not live, even if the live feed added events there: to tell each
// event, use [HistoryThenLiveTagged].
//
// The open bar that a drain flushes is live too. Give [Resample] the option
// [DropPartial] so as not to act on it at shutdown.
func (s *Seam) Live(at event.Index) bool {
	end := s.end.Load()
	return end != nil && at > *end
}

// Overlap returns how many live events have been left out because the history
// covered them. If it is still 0 once events are live, the history may have ended
// before the live feed began.
func (s *Seam) Overlap() int64 { return s.overlap.Load() }

func (s *Seam) reach(end event.Index) { s.end.Store(&end) }
func (s *Seam) reached() bool         { return s.end.Load() != nil }

// savedSeam puts a Seam in a checkpoint, without adding to its public methods.
type savedSeam struct{ *Seam }

type seamState struct {
	end     *event.Index `checkpoint:"end"`
	overlap int64        `checkpoint:"overlap"`
}

func (s *savedSeam) SaveState(e *codec.Encoder) {
	codec.Put(e, &seamState{s.end.Load(), s.overlap.Load()})
}

func (s *savedSeam) LoadState(d *codec.Decoder) {
	var saved seamState
	codec.Get(d, &saved)
	s.end.Store(saved.end)
	s.overlap.Store(saved.overlap)
}
