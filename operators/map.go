package operators

import "github.com/braid/braid/stage"

// Map emits f of each value, at the same index. It calls f in order, from one
// goroutine. For a function that can block or fail, use [MapContext].
func Map[A, B any](s stage.Stream[A], f func(A) B) stage.Stream[B] {
	return mapped(s, stage.Spec{Name: "Map"}, f)
}

func mapped[A, B any](s stage.Stream[A], spec stage.Spec, f func(A) B) stage.Stream[B] {
	spec.State = stage.Stateless()
	return stage.MapEach(s, spec, f)
}
