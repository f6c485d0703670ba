// Package codec saves Go values for checkpoints, bit for bit, and loads them.
//
// A value is loaded over a fresh one that the same constructor made. So settings,
// functions and scratch space are tagged `checkpoint:"-"`, and stay as they were
// constructed. Every other field is saved, exported or not, under its own name or the
// one that its tag gives. What would not behave the same afterwards is refused, when it
// is checked or when it is saved.
//
// # Data and states
//
// Events, positions and braid's own structs are data: nobody changes them through a
// second reference. Each is loaded into memory of its own. Only pointers to one target
// stay so, within one [Put].
//
// A user's state may be any graph of Go values, and may refer to memory of the
// program's. It is surveyed at the start of the run, as an [Initial], and saved with
// [AppendState] or [States]:
//
//   - References that overlap lie in one region, and overlap again when they are loaded.
//     That holds across the keys of a stage. Slices keep their capacity, but not what
//     lies beyond their length.
//   - Memory of the initial state that the run has written to is the state's own, and
//     is loaded where it lies, since the program may hold it too. Other memory of the
//     initial state is never written. The state refers to it again or, if the program
//     now starts with other values, to a copy with the saved ones.
//   - An interface may hold any type that the initial state has in one. Zones and errors
//     of the initial state come back as themselves.
//   - A field that is left out must be empty, or get its value from the initial state.
//
// # Changed types
//
// A value loads into a type that has more fields, or wider numbers; see [Evolution]. A new
// field stays as it was constructed. So a struct of braid's can gain a field at any time, as
// long as its code takes that value for "saved by an earlier release". Each saved field has its
// name in a tag, so that renaming it in Go changes no format.
//
// # Options of a tag
//
//	-,scratch   the field's value may be lost, wherever it lies
//	,state      the field holds a user's state, so its struct is no private one of braid's
//	,inplace    the field points to a variable of braid's, which is loaded where it lies
//	,keys       the field is a map whose keys are a user's, and are kept [Canonical]
//
// # Format
//
// Each value that is put starts with the number of its layout. The first use of
// a number is followed by the layout's text, such as {count:int sum:float64},
// from which loading knows the fields. A layout names no Go type and lists fields
// by name, so renaming a type or moving a field changes nothing.
//
//	bool, sized numbers   little-endian, at their own size
//	int, uint             a varint
//	string                its length, then its bytes
//	array, struct         the elements, or the fields in the order of their names
//	slice, map            0 for nil or else the length plus 1, then the elements
//	pointer               0 for nil, 1 and the target, or 2 plus an earlier target's number
//	error                 0 for nil, or one of the forms in errors.go
//	any                   0 for nil, or the number of a basic type and the value
//	other interfaces      0 for nil, or 1, a layout and the value
//	time.Time             seconds, nanoseconds, the zone's name and its offset
//
// A user's state that has references or fields that are left out comes after the layout
// "state". In it, references and interfaces have the forms in state_save.go.
package codec
