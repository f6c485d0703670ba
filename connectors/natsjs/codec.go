package natsjs

import (
	"errors"
	"fmt"

	"github.com/braid/braid/connectors/internal/layout"
)

// Codec is an encoding of your own for a topic's values.
type Codec[T any] struct {
	// Name is stored with the events, and a codec of another name is refused.
	Name string
	// Encode must give the same bytes whenever it is given the same value.
	Encode func(T) ([]byte, error)
	// Decode may keep the bytes. It is called from one goroutine for each
	// partition.
	Decode func([]byte) (T, error)
}

// coder is a topic's Codec, or else the built-in encoding.
type coder[T any] struct {
	encoding string
	custom   *Codec[T]
	builtIn  *layout.Layout[T]
}

func newCoder[T any](c *Codec[T]) (coder[T], error) {
	if c != nil {
		if c.Name == "" || c.Encode == nil || c.Decode == nil {
			return coder[T]{}, errors.New("a Codec needs a Name, Encode and Decode")
		}
		return coder[T]{encoding: "codec " + c.Name, custom: new(*c)}, nil
	}
	l, err := layout.Of[T]()
	if err != nil {
		return coder[T]{}, fmt.Errorf("%w: give the topic a Codec", err)
	}
	return coder[T]{encoding: l.String(), builtIn: l}, nil
}

// decoder returns a function for one goroutine.
func (c *coder[T]) decoder() func([]byte, *T) error {
	if c.custom == nil {
		return c.builtIn.Decoder()
	}
	return func(data []byte, v *T) (err error) {
		*v, err = c.custom.Decode(data)
		return err
	}
}
