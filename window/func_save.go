package window

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"

	"github.com/braid/braid/internal/checkpoints/codec"
)

// A saved state is savedMagic, a byte for the version, a savedState in the form of
// package codec, and the CRC-32 of all that, little-endian.
const (
	savedMagic   = "braid window state\n"
	savedVersion = 1
)

type savedState struct {
	Function string `checkpoint:"function"` // the signature
	State    []byte `checkpoint:"state"`
}

// Save returns the bytes from which [Func.Load] makes s again, so that it goes on
// with the same bits. s must come from this function's New or Load. Every later
// release loads the bytes. A pipeline saves its states itself, with
// stage.Checkpoints.
//
// A [Stepper] of your own is saved field by field, unexported fields too, and is
// loaded into a fresh one. Tag its settings, functions and scratch space
// `checkpoint:"-"`, or give it the methods MarshalBinary and UnmarshalBinary. One
// that holds any other function or channel is an error. State that a closure
// hides cannot be seen.
//
// The bytes are the line "braid window state", a version byte (1), the function's
// [Func.Signature] and its state in the encoding of a checkpoint, and a CRC-32.
func (f Func[In, Out]) Save(s State[In, Out]) ([]byte, error) {
	fresh, err := f.New()
	if err != nil {
		return nil, err
	}
	return saveState(f.def.Name, f.Signature(), makerOf(f.def.New), &s, fresh)
}

// Load returns the state that [Func.Save] saved. It refuses bytes that are
// damaged, that a newer release wrote, or that belong to a function of another
// [Func.Signature].
func (f Func[In, Out]) Load(data []byte) (State[In, Out], error) {
	s, err := f.New()
	if err != nil {
		return nil, err
	}
	if err := loadState(f.def.Name, f.Signature(), makerOf(f.def.New), &s, data); err != nil {
		return nil, err
	}
	return s, nil
}

// makerOf tells package codec how the states of a function begin.
func makerOf[In, Out any](fresh func() Stepper[In, Out]) codec.Maker {
	return codec.MakerOf(func() State[In, Out] { return fresh().(State[In, Out]) })
}

// saveState is Save for the state at a pointer, which must be of the type of fresh.
func saveState(name, signature string, maker codec.Maker, pointer, fresh any) ([]byte, error) {
	if reflect.TypeOf(reflect.ValueOf(pointer).Elem().Interface()) != reflect.TypeOf(fresh) {
		return nil, fmt.Errorf("%s: the state to save is not one of this function's", name)
	}
	saved := savedState{Function: signature}
	states := codec.OwnStates(maker)
	err := states.Check()
	if err == nil {
		saved.State, err = states.Marshal(pointer)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: saving its state: %w", name, err)
	}
	data, err := codec.Append(append([]byte(savedMagic), savedVersion), &saved)
	if err != nil {
		return nil, err
	}
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), nil
}

// loadState is Load into the fresh state at a pointer.
func loadState(name, signature string, maker codec.Maker, pointer any, data []byte) error {
	states := codec.OwnStates(maker)
	saved, err := openSaved(data)
	if err == nil && saved.Function != signature {
		err = fmt.Errorf("it was saved by %s, not by %s", saved.Function, signature)
	}
	if err == nil {
		err = states.Check()
	}
	if err == nil {
		err = states.Unmarshal(saved.State, pointer)
	}
	if err == nil && reflect.ValueOf(pointer).Elem().IsNil() {
		err = errors.New("it is empty")
	}
	if err != nil {
		return fmt.Errorf("%s: loading a state: %w", name, err)
	}
	return nil
}

func openSaved(data []byte) (saved savedState, err error) {
	const head = len(savedMagic) + 1
	end := len(data) - crc32.Size
	switch {
	case !bytes.HasPrefix(data, []byte(savedMagic)):
		return saved, errors.New("these bytes are not from Func.Save")
	case end < head || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]):
		return saved, errors.New("it is damaged or cut off: its checksum is wrong")
	case data[head-1] != savedVersion:
		return saved, fmt.Errorf("it has the format version %d, and this release reads only %d: upgrade braid", data[head-1], savedVersion)
	}
	err = codec.Unmarshal(data[head:end], &saved)
	return saved, err
}
