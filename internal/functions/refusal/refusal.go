// Package refusal lets a window function fail on a sample.
//
// Step returns no error, and a function may lie inside any number of others. So a
// refusal travels as a panic, which Func.Into and the pipeline turn back into the
// plain error. It is for a sample that only a faulty program can make. Bad data
// gives NaN.
package refusal

import "fmt"

// Error is the value of the panic.
type Error string

func (e Error) Error() string { return string(e) }

// Raise refuses the sample.
func Raise(format string, args ...any) { panic(Error(fmt.Sprintf(format, args...))) }

// Catch stores a refusal in *err, and must be deferred. Any other panic goes on.
func Catch(err *error) {
	switch v := recover().(type) {
	case nil:
	case Error:
		*err = v
	default:
		panic(v)
	}
}
