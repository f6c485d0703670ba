package stagetest_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/stage/stagetest"
	"github.com/braid/braid/window"
)

func ExampleCheckPipeline() {
	ctx, orders := context.Background(), make([]string, 200)
	_, err := stagetest.CheckPipeline(ctx, func(p *stage.Pipeline) stage.Stream[int] {
		number := 0 // no checkpoint holds this
		return operators.Map(source.Slice(p, orders), func(string) int { number++; return number })
	})
	fmt.Println("captured:", err != nil)

	results, err := stagetest.CheckPipeline(ctx, func(p *stage.Pipeline) stage.Stream[int] {
		return operators.Scan(source.Slice(p, orders), 0, func(number *int, _ event.Event[string]) (int, bool) {
			*number++
			return *number, true
		})
	})
	fmt.Println("in a Scan:", results[199].Value, err)
	// Output:
	// captured: true
	// in a Scan: 200 <nil>
}

// The only result comes at the end, so nothing below the source says when to suspend.
func TestACapturedVariableIsFoundBehindOneResult(t *testing.T) {
	wire := func(declared bool) func(p *stage.Pipeline) stage.Stream[float64] {
		return func(p *stage.Pipeline) stage.Stream[float64] {
			seen := map[int]bool{}
			if declared {
				p.JoinCheckpoints("seen", stage.Remember(&seen), stage.Commit{})
			}
			ids := make([]int, 300)
			for i := range ids {
				ids[i] = i % 7
			}
			fresh := operators.Keep(source.Slice(p, ids), func(id int) bool {
				defer func() { seen[id] = true }()
				return !seen[id]
			})
			return operators.Resample(fresh, operators.ByCount(1000), window.Size[int]())
		}
	}
	_, err := stagetest.CheckPipeline(t.Context(), wire(false))
	assert.ErrorContains(t, err, "result 0 is 14")
	assert.ErrorContains(t, err, "captured a variable")

	results, err := stagetest.CheckPipeline(t.Context(), wire(true))
	require.NoError(t, err)
	assert.Equal(t, 7.0, results[0].Value)
}

func TestAPipelineThatCannotBeSuspendedDoesNotPass(t *testing.T) {
	_, err := stagetest.CheckPipeline(t.Context(), func(p *stage.Pipeline) stage.Stream[int] {
		return source.Push(p, func(_ context.Context, emit func(event.Index, int) error) error { return emit(1, 1) })
	})
	assert.ErrorContains(t, err, "nowhere to suspend")
}
