package operators_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleFlatMap() {
	p := stage.NewPipeline()
	users := source.Slice(p, []string{"ada", "bo"})
	pages := operators.FlatMap(users, func(_ context.Context, user string, emit func(string) error) error {
		for page := range len(user) {
			if err := emit(fmt.Sprint(user, "/", page)); err != nil {
				return err
			}
		}
		return nil
	}, operators.Workers(8))
	got := sink.Collect(pages)
	fmt.Println(p.Run(context.Background()), got.Values())
	// Output: <nil> [ada/0 ada/1 ada/2 bo/0 bo/1]
}

func ExampleMapBatches() {
	p := stage.NewPipeline()
	ids := source.Slice(p, []int{1, 2, 3, 4, 5})
	names := operators.MapBatches(ids, 3, time.Minute, func(_ context.Context, ids []int) (names []string, err error) {
		fmt.Println("one query for", ids)
		for _, id := range ids {
			names = append(names, "user"+strconv.Itoa(id))
		}
		return names, nil
	})
	got := sink.Collect(names)
	fmt.Println(p.Run(context.Background()), got.Values())
	// Output:
	// one query for [1 2 3]
	// one query for [4 5]
	// <nil> [user1 user2 user3 user4 user5]
}

func ExampleTryMap() {
	p := stage.NewPipeline()
	texts := source.Slice(p, []string{"1", "two", "3"})
	numbers, failed := operators.TryMap(texts, func(_ context.Context, text string) (int, error) { return strconv.Atoi(text) })
	good, bad := sink.Collect(numbers), sink.Collect(failed)
	fmt.Println(p.Run(context.Background()), good.Values(), bad.Values())
	// Output: <nil> [1 3] [{two strconv.Atoi: parsing "two": invalid syntax}]
}

func ExampleUnordered() {
	p := stage.NewPipeline()
	squares := operators.MapContext(source.Slice(p, []int{3, 1, 2}), func(_ context.Context, n int) (int, error) {
		return n * n, nil
	}, operators.Workers(3), operators.Unordered())
	got := sink.Collect(squares)
	fmt.Println(p.Run(context.Background()), slices.Sorted(slices.Values(got.Values())))
	// Output: <nil> [1 4 9]
}
