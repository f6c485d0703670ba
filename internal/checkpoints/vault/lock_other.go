//go:build !(linux || darwin || dragonfly || freebsd || netbsd || openbsd || windows)

package vault

import (
	"errors"
	"fmt"
	"io"
)

func lock(string) (io.Closer, error) {
	return nil, fmt.Errorf("locking it on this system: %w", errors.ErrUnsupported)
}
