// Package image is a checkpoint in memory, and matches one with the pipeline that is to go
// on from it. It knows stages only by their records.
//
// The names in the tags are the format: a change to one needs a new vault.Version and
// a migration.
package image

import (
	"errors"
	"slices"
	"strconv"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/checkpoints/vault"
)

// Image is a pipeline's state at one moment.
type Image struct {
	Taken     event.Index `checkpoint:"taken"` // when
	Floor     event.Index `checkpoint:"floor"` // the arrival clock's
	Draining  bool        `checkpoint:"draining"`
	Converted []string    `checkpoint:"converted"` // the layouts that its program converted from
	Lineage   Lineage     `checkpoint:"lineage"`
	Stages    []Stage     `checkpoint:"stages"` // in the order of wiring, and then the guests
}

// Stage is the record of one stage.
type Stage struct {
	Name    string   `checkpoint:"name"`
	Given   string   `checkpoint:"given"` // the user's name for it
	Params  string   `checkpoint:"params"`
	Layout  string   `checkpoint:"layout"` // of its state
	Guest   bool     `checkpoint:"guest"`  // of JoinCheckpoints
	Opened  bool     `checkpoint:"opened"` // in an opening: its state is there
	Inputs  []Input  `checkpoint:"inputs"`
	Outputs []Output `checkpoint:"outputs"`

	Ending  Ending  `checkpoint:"ending"` // of its outputs; Flowing until it is over
	Closure Closure `checkpoint:"closure"`
	Idle    bool    `checkpoint:"idle"` // it never ran, as nothing read it
	Late    int64   `checkpoint:"late"`
	Dropped int64   `checkpoint:"dropped"`
	Own     []byte  `checkpoint:"own"` // what the runtime remembers for it
	State   []byte  `checkpoint:"-"`   // in a section of its own, as it may be large

	Parts []Part `checkpoint:"parts"` // the rest of its state, if that is [Parted]

	// These are for people.
	Label    string `checkpoint:"label"`
	Keys     int64  `checkpoint:"keys"`
	Held     int64  `checkpoint:"held"`     // the events in Own
	Position string `checkpoint:"position"` // of a source
}

// Label is a stage with the user's name for it, or else a number that tells it from its twins.
func Label(name, given string, twin int) string {
	switch {
	case given != "":
		return name + " " + strconv.Quote(given)
	case twin > 1:
		return name + " #" + strconv.Itoa(twin)
	}
	return name
}

// Input is the record of an edge and its reader's place on it.
type Input struct {
	Writer int      `checkpoint:"writer"`
	Output int      `checkpoint:"output"`
	Layout string   `checkpoint:"layout"`
	Events []byte   `checkpoint:"events"` // see PutEvents
	Later  [][]byte `checkpoint:"later"`  // likewise: those that came after its reader was saved
	Count  int64    `checkpoint:"count"`  // of both

	Taken      int64       `checkpoint:"taken"`
	ReadMark   event.Index `checkpoint:"readMark"`
	SentMark   event.Index `checkpoint:"sentMark"`
	ReadEnding Ending      `checkpoint:"readEnding"`
	SentEnding Ending      `checkpoint:"sentEnding"`
}

// Output is the record of a stream.
type Output struct {
	Type   string      `checkpoint:"typ"`
	Layout string      `checkpoint:"layout"`
	Sent   int64       `checkpoint:"sent"`
	Mark   event.Index `checkpoint:"mark"`

	Settled      bool       `checkpoint:"settled"`
	Kind         event.Kind `checkpoint:"kind"`
	Columns      []string   `checkpoint:"columns"`
	Bars         string     `checkpoint:"bars"`
	StartStamped bool       `checkpoint:"startStamped"`
}

// Ending says whether and how a stream has ended.
type Ending uint8

// The endings.
const (
	Flowing Ending = iota
	Ended
	CutShort // more data exists, but will not come
)

// Closure says why a stage is over, and so whether a later run can open it again for
// more events.
type Closure uint8

const (
	// Unknown is that of a stage that is not over, or that the first release of
	// checkpoints saved.
	Unknown Closure = iota
	// Early is that of a stage that wants no more: it finished by itself, or its
	// readers did.
	Early
	// Intact is that of a stage whose events came to an end, which changed nothing.
	Intact
	// Interrupted is that of a source which a drain stopped, and which is intact.
	Interrupted
	// Flushed is that of a stage which acted on the end, or left events behind. What
	// it would do with more is not what an unbroken run does.
	Flushed
)

// Complete reports whether every stage is over.
func (m *Image) Complete() bool {
	return !slices.ContainsFunc(m.Stages, func(s Stage) bool { return s.Ending == Flowing && !s.Guest })
}

// Files returns the numbers of the files that its parts lie in.
func (m *Image) Files() (files []int64) {
	for _, s := range m.Stages {
		for _, part := range s.Parts {
			files = append(files, part.Where.File)
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file int64) bool { return file == 0 })
}

// Sections lays the image out for its file: itself, and then each stage's state. The first
// is in buf, if it fits.
func (m *Image) Sections(buf []byte) ([][]byte, error) {
	head, err := codec.Append(buf[:0], m)
	sections := [][]byte{head}
	for i := range m.Stages {
		sections = append(sections, m.Stages[i].State)
	}
	return sections, err
}

var errMalformed = errors.New("it is damaged: its parts do not fit together")

// Read is the inverse of Sections.
func Read(file *vault.File) (*Image, error) {
	m, sections := new(Image), file.Sections
	if len(sections) == 0 {
		return nil, errMalformed
	}
	if err := codec.Unmarshal(sections[0], m); err != nil {
		return nil, err
	}
	if len(sections) != 1+len(m.Stages) {
		return nil, errMalformed
	}
	for i := range m.Stages {
		s := &m.Stages[i]
		s.State = sections[1+i]
		if s.Closure > Flushed || s.Ending > CutShort {
			return nil, errMalformed
		}
		for _, in := range s.Inputs {
			linked := in.Writer >= 0 && in.Writer < i && in.Output >= 0 && in.Output < len(m.Stages[in.Writer].Outputs)
			if !linked || max(in.ReadEnding, in.SentEnding) > CutShort {
				return nil, errMalformed
			}
		}
	}
	if file.Version == 1 {
		m.fromVersion1()
	}
	return m, nil
}
