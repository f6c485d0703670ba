package stage

import (
	"cmp"
	"sync"
)

// Parallel lets one step use several cores. It calls f with each part from 0 to
// n-1, all at once, waits for them, and returns the error of the lowest part that
// failed. A panic becomes such an error, with its stack. Only the step itself
// may emit.
func Parallel(n int, f func(part int) error) error {
	errs := make([]error, max(n, 0))
	run := func(part int) {
		errs[part] = errGoexit // replaced unless f exits the goroutine
		errs[part] = try(func() error { return f(part) })
	}
	var others sync.WaitGroup
	defer others.Wait()
	for part := 1; part < n; part++ {
		others.Go(func() { run(part) })
	}
	if n > 0 {
		run(0)
	}
	others.Wait()
	return cmp.Or(errs...)
}
