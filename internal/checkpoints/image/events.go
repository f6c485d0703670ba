package image

import (
	"reflect"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// The structs that hold a stream's values are made at run time, from their type.

func field(name string, t reflect.Type, tag string) reflect.StructField {
	return reflect.StructField{Name: name, Type: t, Tag: reflect.StructTag(`checkpoint:"` + tag + `"`)}
}

var (
	indexes = reflect.TypeFor[[]event.Index]()
	number  = reflect.TypeFor[int]()
	flag    = reflect.TypeFor[bool]()
)

// setEvents sets the fields Index and Values of a struct.
func setEvents(saved reflect.Value, events untyped.Batch) {
	saved.FieldByName("Index").Set(reflect.ValueOf(events.Index))
	if n := events.Len(); n > 0 {
		saved.FieldByName("Values").Set(reflect.SliceAt(events.Values.Type().Reflect, events.Values.At(0), n))
	}
}

// eventsOf is the inverse of setEvents.
func eventsOf(saved reflect.Value, t *untyped.Type) untyped.Batch {
	values := saved.FieldByName("Values")
	return untyped.Batch{Index: saved.FieldByName("Index").Interface().([]event.Index), Values: t.Slice(values.UnsafePointer(), values.Len())}
}

func savedEvents(t *untyped.Type) reflect.Value {
	return reflect.New(reflect.StructOf([]reflect.StructField{
		field("Index", indexes, "index"), field("Values", reflect.SliceOf(t.Reflect), "values"), field("InHand", number, "inHand"),
	})).Elem()
}

// PutEvents saves the events of an input. The first few are in hand, and the others queued.
func (in *Input) PutEvents(events untyped.Batch, inHand int) (err error) {
	in.Events, err = in.marshal(events, inHand)
	return err
}

// PutLater adds events to those that are queued.
func (in *Input) PutLater(events untyped.Batch) error {
	data, err := in.marshal(events, 0)
	if data != nil {
		in.Later = append(in.Later, data)
	}
	return err
}

func (in *Input) marshal(events untyped.Batch, inHand int) ([]byte, error) {
	if events.Len() == 0 {
		return nil, nil
	}
	in.Count += int64(events.Len())
	saved := savedEvents(events.Values.Type())
	setEvents(saved, events)
	saved.FieldByName("InHand").SetInt(int64(inHand))
	return codec.AppendShared(nil, saved.Addr().Interface())
}

// Bytes returns the size of the saved events.
func (in *Input) Bytes() int64 {
	n := len(in.Events)
	for _, data := range in.Later {
		n += len(data)
	}
	return int64(n)
}

// GetEvents loads what PutEvents and PutLater saved.
func (in *Input) GetEvents(t *untyped.Type, with *codec.Evolution) (inHand, queued untyped.Batch, err error) {
	all, n := untyped.NewBuffer(t), 0
	for _, data := range append([][]byte{in.Events}, in.Later...) {
		if len(data) == 0 {
			continue
		}
		saved := savedEvents(t)
		if err := with.Unmarshal(data, saved.Addr().Interface()); err != nil {
			return inHand, queued, err
		}
		events := eventsOf(saved, t)
		if len(events.Index) != events.Len() {
			return inHand, queued, errMalformed
		}
		all.Extend(events)
		n += int(saved.FieldByName("InHand").Int())
	}
	events := all.Batch()
	if n < 0 || n > events.Len() || !slices.IsSorted(events.Index) {
		return inHand, queued, errMalformed
	}
	events.Watermark = in.SentMark
	inHand, queued = events.Cut(n)
	return inHand, queued, nil
}
