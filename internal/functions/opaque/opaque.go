// Package opaque keeps encoding/json away from the states of window functions.
package opaque

import "errors"

// State is embedded, as the first field and with the tag `checkpoint:"-"`, in
// every state and reducer that a user can hold. Their fields are unexported, so
// encoding/json would otherwise succeed and lose the samples.
type State struct{}

var errJSON = errors.New("the state of a window function has no JSON form: save it with Func.Save, and load it with Func.Load")

// MarshalJSON always fails.
func (State) MarshalJSON() ([]byte, error) { return nil, errJSON }

// UnmarshalJSON always fails.
func (State) UnmarshalJSON([]byte) error { return errJSON }
