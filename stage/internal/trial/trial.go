// Package trial lets package stagetest steer a run in a way that is no part of the API.
package trial

import "context"

type key struct{}

// SuspendWhen returns a context for Pipeline.Run. Whenever a source has set its position,
// the run calls now, and is suspended there if that returns true.
func SuspendWhen(ctx context.Context, now func() bool) context.Context {
	return context.WithValue(ctx, key{}, now)
}

// Suspender returns the function that was given to [SuspendWhen], or nil.
func Suspender(ctx context.Context) func() bool {
	now, _ := ctx.Value(key{}).(func() bool)
	return now
}
