package stage

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/image"
	"github.com/braid/braid/internal/checkpoints/vault"
)

// Saved describes a checkpoint.
//
// A file of format 2 has these bytes, with its numbers little-endian:
//
//	17      "braid checkpoint" and a newline
//	4       the version of the format
//	8 + n   a length and a section, repeated
//	4       the CRC-32C of all that comes before
//
// The first section has the stages, queues and watermarks. It lists each part of a keyed
// stage with its file, place and CRC-32C. Each later section is one stage's state. A
// section describes its own fields, by type and by names that do not depend on braid's
// code. Package internal/checkpoints/codec documents the encoding.
type Saved struct {
	Path    string       `json:"path"`
	Version int          `json:"version"` // of its format
	Time    time.Time    `json:"time"`
	Bytes   int64        `json:"bytes"` // with the keys that lie in other files
	Stages  []SavedStage `json:"stages"`
}

// SavedStage describes what a checkpoint holds of one stage. Format 1 did not record keys,
// events or positions.
type SavedStage struct {
	Name     string `json:"name"`
	Finished bool   `json:"finished"`
	Bytes    int64  `json:"bytes"`
	Keys     int64  `json:"keys"`
	// Events counts those that are queued for it, held for a lateness, or in unfinished calls.
	Events int64 `json:"events"`
	// Position is where a source goes on from.
	Position string `json:"position,omitempty"`
	// Watermark is as in [Stats].
	Watermark event.Index `json:"watermark"`
	Kind      event.Kind  `json:"-"`
}

// Inspect describes the newest checkpoint in a store, and checks that its files are whole. It
// needs no program to read it, and one that is running is not disturbed. If there is no checkpoint, the
// error is [fs.ErrNotExist].
func Inspect(ctx context.Context, store Store) (Saved, error) {
	v, m, err := image.Look(ctx, store)
	if err != nil {
		return Saved{}, err
	}
	if m == nil {
		return Saved{}, fmt.Errorf("%v has no checkpoint: %w", store, fs.ErrNotExist)
	}
	file, err := v.Newest()
	if err != nil {
		return Saved{}, err
	}
	saved := Saved{Path: file.Path, Version: file.Version, Time: m.Taken.Time(), Bytes: file.Size}
	var parts []vault.Part
	for i := range m.Stages {
		for _, part := range m.Stages[i].Parts {
			parts = append(parts, part.Where)
			saved.Bytes += part.Where.Size - int64(len(part.Where.Data))
		}
		saved.Stages = append(saved.Stages, describeSaved(m, &m.Stages[i], file.Version))
	}
	reader := v.ReadParts(parts)
	defer reader.Close()
	for range parts {
		if _, err := reader.Next(); err != nil {
			return Saved{}, fmt.Errorf("checkpoint %s: %w", file.Path, err)
		}
	}
	return saved, nil
}

func describeSaved(m *image.Image, r *image.Stage, version int) SavedStage {
	s := SavedStage{
		Name: r.Label, Finished: r.Ending != flowing, Bytes: int64(len(r.State) + len(r.Own)),
		Keys: r.Keys, Events: r.Held, Position: r.Position, Watermark: nothing,
	}
	for _, part := range r.Parts {
		s.Bytes += part.Where.Size
	}
	for _, in := range r.Inputs {
		s.Events, s.Bytes = s.Events+in.Count, s.Bytes+in.Bytes()
		s.Watermark, s.Kind = in.SentMark, m.Stages[in.Writer].Outputs[in.Output].Kind
	}
	for _, out := range r.Outputs {
		s.Watermark, s.Kind = out.Mark, out.Kind
	}
	if version == 1 {
		s.Events = 0
	}
	return s
}

// String lays it out as a table.
func (s Saved) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: format %d, taken %s, %d bytes\n", s.Path, s.Version, s.Time.UTC().Format(time.RFC3339), s.Bytes)
	lines := []string{"stage\tkeys\tevents\tbytes\twatermark\tposition"}
	for _, stage := range s.Stages {
		mark := "none"
		if stage.Finished {
			mark = "finished"
		} else if stage.Watermark != nothing {
			mark = stage.Kind.Format(stage.Watermark)
		}
		lines = append(lines, fmt.Sprintf("%s\t%d\t%d\t%d\t%s\t%s", stage.Name, stage.Keys, stage.Events, stage.Bytes, mark, stage.Position))
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = table.Write([]byte(strings.Join(lines, "\n") + "\n")) // a Builder takes everything
	_ = table.Flush()
	return text.String()
}
