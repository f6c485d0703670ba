package image

import (
	"reflect"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// Calls is the unfinished work of a stage whose function runs on workers.
type Calls struct {
	Jobs      []Job // in the order of their events
	Gathering *Job  // a batch that is not yet full
}

// Job is one call.
type Job struct {
	Events  untyped.Batch // once it is done, only their indexes
	Results untyped.Batch // those not yet sent
	Emitted int           // all that the call has given
	Sum     uint32        // of all that, if Summed
	Summed  bool
	Done    bool // the call has returned nil
}

// Events counts the events and results that the calls hold.
func (c *Calls) Events() (n int64) {
	for _, j := range c.Jobs {
		n += int64(j.Events.Len() + j.Results.Len())
	}
	if c.Gathering != nil {
		n += int64(c.Gathering.Events.Len())
	}
	return n
}

// savedCalls returns the saved form of calls from one type to another.
func savedCalls(from, to *untyped.Type) reflect.Value {
	results := reflect.StructOf([]reflect.StructField{
		field("Index", indexes, "Index"), field("Values", reflect.SliceOf(to.Reflect), "Values"),
		field("Watermark", reflect.TypeFor[event.Index](), "Watermark"),
	})
	job := reflect.PointerTo(reflect.StructOf([]reflect.StructField{
		field("Index", indexes, "index"), field("Values", reflect.SliceOf(from.Reflect), "values"), field("Results", results, "results"),
		field("Emitted", number, "emitted"), field("Sum", reflect.TypeFor[uint32](), "sum"), field("Summed", flag, "summed"),
		field("Done", flag, "done"), field("Retired", flag, "retired"),
	}))
	return reflect.New(reflect.StructOf([]reflect.StructField{
		field("Jobs", reflect.SliceOf(job), "jobs"), field("Gathering", job, "gathering"),
	})).Elem()
}

// Marshal saves the calls. With none it returns nothing, so that a changed pipeline can
// tell that there is nothing to take over.
func (c *Calls) Marshal(from, to *untyped.Type) ([]byte, error) {
	if len(c.Jobs) == 0 && c.Gathering == nil {
		return nil, nil
	}
	saved := savedCalls(from, to)
	jobs, gathering := saved.FieldByName("Jobs"), saved.FieldByName("Gathering")
	for i := range c.Jobs {
		jobs.Set(reflect.Append(jobs, c.Jobs[i].saved(gathering.Type())))
	}
	if c.Gathering != nil {
		gathering.Set(c.Gathering.saved(gathering.Type()))
	}
	return codec.AppendShared(nil, saved.Addr().Interface())
}

func (j *Job) saved(pointer reflect.Type) reflect.Value {
	v := reflect.New(pointer.Elem()).Elem()
	setEvents(v, j.Events)
	setEvents(v.FieldByName("Results"), j.Results)
	v.FieldByName("Emitted").SetInt(int64(j.Emitted))
	v.FieldByName("Sum").SetUint(uint64(j.Sum))
	v.FieldByName("Summed").SetBool(j.Summed)
	v.FieldByName("Done").SetBool(j.Done)
	return v.Addr()
}

// Unmarshal loads what Marshal saved.
func (c *Calls) Unmarshal(data []byte, from, to *untyped.Type, with *codec.Evolution) error {
	saved := savedCalls(from, to)
	err := with.Unmarshal(data, saved.Addr().Interface())
	load := func(v reflect.Value) Job {
		j := Job{
			Events: eventsOf(v, from), Results: eventsOf(v.FieldByName("Results"), to), Emitted: int(v.FieldByName("Emitted").Int()),
			Sum: uint32(v.FieldByName("Sum").Uint()), Summed: v.FieldByName("Summed").Bool(), Done: v.FieldByName("Done").Bool(),
		}
		events := len(j.Events.Index)
		if err == nil && (events == 0 || !j.Done && events != j.Events.Len() || len(j.Results.Index) != j.Results.Len()) {
			err = errMalformed
		}
		return j
	}
	for _, job := range saved.FieldByName("Jobs").Seq2() {
		if !job.IsNil() && !job.Elem().FieldByName("Retired").Bool() {
			c.Jobs = append(c.Jobs, load(job.Elem()))
		}
	}
	if job := saved.FieldByName("Gathering"); !job.IsNil() {
		c.Gathering = new(load(job.Elem()))
	}
	return err
}
