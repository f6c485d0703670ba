package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

// errTemporary marks a failure that another attempt may get past.
var errTemporary = errors.New("temporary failure")

// retry calls f up to so many times. The pause doubles after each, and is partly
// random, so that workers which failed together do not return together.
func retry(ctx context.Context, attempts int, pause time.Duration, f func() error) error {
	for n := 1; ; n++ {
		err := f()
		if !errors.Is(err, errTemporary) || n == attempts {
			return err
		}
		select {
		case <-time.After(pause + rand.N(pause)):
			pause *= 2
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// limit returns a function that lets one caller through in each period.
func limit(period time.Duration) func(context.Context) error {
	ticker := time.NewTicker(period)
	return func(ctx context.Context) error {
		select {
		case <-ticker.C:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
