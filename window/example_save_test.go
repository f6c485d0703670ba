package window_test

import (
	"fmt"

	"github.com/braid/braid/window"
)

func ExampleFunc_Save() {
	restart := func() error {
		mean := window.RollingMean(3)
		state, err := mean.New()
		if err != nil {
			return err
		}
		state.Step(0, 1)
		state.Step(1, 2)

		data, err := mean.Save(state)
		if err != nil {
			return err
		}
		state, err = mean.Load(data) // in this process or a later one
		if err != nil {
			return err
		}
		fmt.Println(state.Step(2, 6))

		_, err = window.RollingMean(4).Load(data)
		return err
	}
	fmt.Println(restart())
	// Output:
	// 3
	// RollingMean(4): loading a state: it was saved by RollingMean(3), not by RollingMean(4)
}

func ExampleFunc_Signature() {
	table := window.Table(window.Named("fast", window.RollingMean(5)), window.Named("slow", window.RollingMean(20)))
	fmt.Println(table)
	fmt.Println(table.Signature())
	// Output:
	// Table(fast, slow)
	// Table(fast: RollingMean(5), slow: RollingMean(20))
}
