package operators

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// MapContext is [Map] for a function that can block or fail, such as a call to a
// service. Each result is sent as soon as those before it are. An error fails
// the run and names the event's index. It takes the options [Workers] and
// [Unordered].
//
// An error waits for the results before it. If the context ends meanwhile, Run still
// reports that error.
func MapContext[A, B any](s stage.Stream[A], f func(context.Context, A) (B, error), opts ...Option) stage.Stream[B] {
	spec, config := calling("MapContext", f == nil, opts)
	return callEach(s, spec, config, f)
}

func callEach[A, B any](s stage.Stream[A], spec stage.Spec, config stage.CallConfig, f func(context.Context, A) (B, error)) stage.Stream[B] {
	spec.Describe, config.OneEach = sameLength, true
	return stage.Calls(s, spec, config, func(ctx context.Context, in event.Batch[A], emit func(event.Index, B) error) error {
		v, err := f(ctx, in.Values[0])
		if err != nil {
			return err
		}
		return emit(in.Index[0], v)
	})
}

// MapContextByKey is [MapContext] for calls that must keep their order for each key, as the updates of an
// account must. It makes one call at a time for a key, and those of different keys at once: up to 8, unless
// [Workers] gives another number. Results keep the order of the input.
//
// While a key is busy, the other workers go on with later events, up to 256 for each worker.
// If a call fails, no later one of its key is made.
func MapContextByKey[K comparable, A, B any](s stage.Stream[event.Keyed[K, A]], f func(context.Context, K, A) (B, error), opts ...Option) stage.Stream[event.Keyed[K, B]] {
	spec, config := calling("MapContextByKey", f == nil, append([]Option{bounding("Workers", forWorkers, 8, Workers(8).set)}, opts...))
	spec.Err = errors.Join(spec.Err, errIf(config.Unordered, errors.New("the option Unordered does not apply to it")))
	spec.Describe, config.OneEach = sameLength, true
	return stage.CallsByKey(s, spec, config, func(ctx context.Context, in event.Batch[event.Keyed[K, A]], emit func(event.Index, event.Keyed[K, B]) error) error {
		e := &in.Values[0]
		v, err := f(ctx, e.Key, e.Value)
		if err != nil {
			return fmt.Errorf("key %.80q: %w", fmt.Sprint(e.Key), err)
		}
		return emit(in.Index[0], event.Keyed[K, B]{Key: e.Key, Value: v})
	})
}

// FlatMap is [MapContext] for a function that gives any number of results, such as
// the pages of a listing. Each is sent at once, at the index of its input. Emit
// blocks while the pipeline is full, and returns an error, for f to return, once
// nobody reads on. So a [Take] ends even an endless f.
//
// A call that was under way at a checkpoint is made again after a restart, and the
// results that it had emitted are left out. If it does not begin with the same ones,
// as when a listing has changed, it is made once more and all its results are sent.
func FlatMap[A, B any](s stage.Stream[A], f func(ctx context.Context, v A, emit func(B) error) error, opts ...Option) stage.Stream[B] {
	spec, config := calling("FlatMap", f == nil, opts)
	return stage.Calls(s, spec, config, func(ctx context.Context, in event.Batch[A], emit func(event.Index, B) error) error {
		at := in.Index[0]
		return f(ctx, in.Values[0], func(v B) error { return emit(at, v) })
	})
}

// MapBatches is [MapContext] with one call for up to size values, so which values
// share a call depends on the clock. A call takes fewer once the first has waited
// maxWait, and at the end; a maxWait of 0 sets no deadline. The function returns a
// result for each value, in order, and each keeps its own index. It may keep or
// change the slice that it is given.
func MapBatches[A, B any](s stage.Stream[A], size int, maxWait time.Duration, f func(context.Context, []A) ([]B, error), opts ...Option) stage.Stream[B] {
	spec, config := calling("MapBatches", f == nil, opts, strconv.Itoa(size), maxWait.String())
	spec.Err = errors.Join(spec.Err, errIf(size < 1, errors.New("the size must be at least 1")))
	spec.Describe = sameLength
	config.Batch, config.MaxWait, config.OneEach = max(size, 1), maxWait, true
	return stage.Calls(s, spec, config, func(ctx context.Context, in event.Batch[A], emit func(event.Index, B) error) error {
		results, err := f(ctx, slices.Clone(in.Values))
		if err != nil {
			return err
		}
		if len(results) != in.Len() {
			return fmt.Errorf("the function returned %d results for %d values, and must return one for each", len(results), in.Len())
		}
		for i, v := range results {
			if err := emit(in.Index[i], v); err != nil {
				return err
			}
		}
		return nil
	})
}

// Workers lets [MapContext], [MapContextByKey], [FlatMap], [MapBatches] or [TryMap] run up to n calls
// at once. They give what one worker would: results keep their order, and an error
// comes after the results before it.
//
// It lets a keyed operator work on up to n keys at once, with the same bits in the same
// order. Its functions are then called for different keys at once. [Across] and its kin
// do not take it, since their keys depend on each other.
func Workers(n int) Option {
	return count("Workers", forWorkers, n, func(o *options) { o.workers = n })
}

// Unordered makes the order of results depend on which call finishes first, so that
// a slow one holds up no other. It is for the operators that take [Workers] to make
// calls, on a positional stream. On a stream with an index it is a wiring error.
func Unordered() Option {
	return flag("Unordered", forUnordered, func(o *options) { o.unordered = true })
}

// calling describes an operator whose function may block.
func calling(operator string, nilFunc bool, opts []Option, params ...string) (stage.Spec, stage.CallConfig) {
	o := configure(forWorkers|forUnordered, opts)
	o.refuse(errIf(nilFunc, errNilFunc))
	spec := stage.Spec{Name: o.name(operator, params...), Tuning: pace, Err: o.err, State: stage.Stateless()}
	return spec, stage.CallConfig{Workers: o.workers, Unordered: o.unordered}
}

// sameLength describes an output with one event for each of the input.
func sameLength(out *stage.Info, in []stage.Info) error {
	out.MaxLen = in[0].MaxLen
	return nil
}
