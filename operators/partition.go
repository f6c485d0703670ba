package operators

import (
	"context"

	"github.com/braid/braid/internal/base/poll"
	"github.com/braid/braid/stage"
)

// Partition sends the events whose value satisfies pred to yes, and the others to
// no. It calls pred once for each. Both streams get the watermark, and one that
// nobody reads is discarded.
func Partition[T any](s stage.Stream[T], pred func(T) bool) (yes, no stage.Stream[T]) {
	st := stage.New(stage.Spec{Name: "Partition", Err: errIf(pred == nil, errNilFunc), Describe: sameColumns, State: stage.Stateless()})
	in, outYes, outNo := stage.In(st, s), stage.Out[T](st), stage.Out[T](st)
	st.Do(func(ctx context.Context) error {
		b := in.Take()
		for i := 0; i < b.Len() && poll.Live(ctx, i); i++ {
			if v := b.Values[i]; pred(v) {
				outYes.Emit(b.Index[i], v)
			} else {
				outNo.Emit(b.Index[i], v)
			}
		}
		return nil
	}, nil)
	return outYes.Stream(), outNo.Stream()
}
