package stage

import (
	"context"
	"fmt"
	"reflect"
	"strings"

	"github.com/braid/braid/internal/checkpoints/codec"
)

// savedPartitions is the state of a source with partitions.
type savedPartitions struct {
	m *partitions `checkpoint:"partitions,inplace"`
}

// CheckState implements [codec.Checker].
func (m *partitions) CheckState() error { return codec.CheckType(m.position.Reflect) }

// SaveState implements [codec.Custom]. It saves each partition's name, what its lane
// remembers, and its position if it has one.
func (m *partitions) SaveState(e *codec.Encoder) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e.Len(len(m.inOrder))
	for _, p := range m.inOrder {
		codec.Put(e, &p.name)
		codec.Put(e, &p.lane.ordering)
		e.Len(p.position.Len())
		if p.position.Len() > 0 {
			e.PutAt(m.position.Reflect, p.position.At(0))
		}
	}
}

// LoadState implements [codec.Custom].
func (m *partitions) LoadState(d *codec.Decoder) {
	m.byName, m.inOrder = map[string]*partition{}, nil
	for n := d.Len(); n > 0 && d.Err() == nil; n-- {
		var name string
		codec.Get(d, &name)
		p := m.named(name)
		codec.Get(d, &p.lane.ordering)
		if d.Len() > 0 {
			p.position = m.position.Make(1)
			d.GetAt(m.position.Reflect, p.position.At(0))
		}
	}
	m.sort()
}

// positions returns a copy of each position.
func (m *partitions) positions() positions {
	m.mu.Lock()
	defer m.mu.Unlock()
	all := positions{}
	for _, p := range m.inOrder {
		if p.position.Len() > 0 {
			all[p.name] = m.position.Make(1).At(0)
			m.position.Copy(all[p.name], p.position.At(0))
		}
	}
	return all
}

func (m *partitions) prepare(context.Context) error {
	m.saved = m.positions()
	return nil
}

func (m *partitions) setOnSaved(f func(positions) error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.onSaved = f
}

func (m *partitions) done(context.Context) error {
	m.mu.Lock()
	f := m.onSaved
	m.mu.Unlock()
	if f == nil || len(m.saved) == 0 {
		return nil
	}
	return f(m.saved)
}

// describe spells the positions for people.
func (m *partitions) describe() any {
	m.mu.Lock()
	defer m.mu.Unlock()
	var all []string
	for _, p := range m.inOrder {
		if p.position.Len() > 0 {
			all = append(all, fmt.Sprintf("%s at %v", p.name, reflect.NewAt(m.position.Reflect, p.position.At(0)).Elem()))
		}
	}
	return strings.Join(all, ", ")
}

// held counts the events that have been taken from the inboxes and not yet sent.
func (m *partitions) held() (events int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range m.inOrder {
		events += p.lane.held.Len() + p.lane.waiting.Len()
	}
	return events
}
