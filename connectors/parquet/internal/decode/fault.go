package decode

import (
	"errors"
	"fmt"
	"io/fs"
)

// unsupportedError is a part of the format, or a size, that a valid file may have
// and this package does not read.
type unsupportedError struct{ what string }

func (e unsupportedError) Error() string { return "the file may be valid, but " + e.what }

func unsupported(format string, args ...any) error {
	return unsupportedError{fmt.Sprintf(format, args...)}
}

var errShortPage = errors.New("a page ends before its values do")

// asDamage, deferred, blames the file for a panic, or for an error that is neither
// the system's nor a limit of this package. The library trusts the sizes and
// offsets that a footer states, and panics on some wrong ones.
func asDamage(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("%v", r)
	}
	_, ours := errors.AsType[unsupportedError](*err)
	_, systems := errors.AsType[*fs.PathError](*err)
	if *err != nil && !ours && !systems {
		*err = fmt.Errorf("the file is damaged or is not Parquet: %w", *err)
	}
}
