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
	if events.Len() == 0 {
		return nil
	}
	saved := savedEvents(events.Values.Type())
	setEvents(saved, events)
	saved.FieldByName("InHand").SetInt(int64(inHand))
	in.Events, err = codec.Marshal(saved.Addr().Interface())
	return err
}

// GetEvents loads what PutEvents saved.
func (in *Input) GetEvents(t *untyped.Type) (inHand, queued untyped.Batch, err error) {
	saved := savedEvents(t)
	if len(in.Events) > 0 {
		err = codec.Unmarshal(in.Events, saved.Addr().Interface())
	}
	all, n := eventsOf(saved, t), int(saved.FieldByName("InHand").Int())
	if err == nil && (len(all.Index) != all.Len() || n < 0 || n > all.Len() || !slices.IsSorted(all.Index)) {
		err = errMalformed
	}
	if err != nil {
		return inHand, queued, err
	}
	all.Watermark = in.SentMark
	inHand, queued = all.Cut(n)
	return inHand, queued, nil
}
