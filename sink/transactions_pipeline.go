package sink

import (
	"reflect"

	"github.com/braid/braid/stage"
)

// pipelineOf returns the pipeline of a stream that is in one, so that a sink can ask for a
// checkpoint. Package stage has no call for that.
func pipelineOf[T any](s stage.Stream[T]) *stage.Pipeline {
	v := reflect.ValueOf(s)
	for _, field := range []string{"h", "port", "node", "p"} {
		v = reflect.Indirect(v).FieldByName(field)
	}
	if v.Type() != reflect.TypeFor[*stage.Pipeline]() {
		panic("sink: a stream no longer leads to its pipeline")
	}
	return (*stage.Pipeline)(v.UnsafePointer())
}
