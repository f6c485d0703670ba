// Package codec saves Go values for checkpoints, bit for bit, and loads them.
//
// A value is loaded into a fresh one that the same constructor made. So
// settings, functions and scratch space are tagged `checkpoint:"-"`, and stay as
// they were constructed. Every other field is saved, exported or not, under its
// own name or the one that its tag gives. A value that would lose something, such
// as a function or a channel, is refused.
//
// A field tagged `checkpoint:",added"` or `checkpoint:"name,added"` is one that the
// last release did not save. Data without such fields loads, and leaves them as they
// were constructed.
//
// # Format
//
// Each value that is put starts with the number of its layout. The first use of
// a number is followed by the layout's text, such as {count:int sum:float64},
// which loading compares with its own. A layout names no Go type and lists fields
// by name, so renaming a type or moving a field changes nothing.
//
//	bool, sized numbers   little-endian, at their own size
//	int, uint             a varint
//	string                its length, then its bytes
//	array, struct         the elements, or the fields in the order of their names
//	slice, map            0 for nil or else the length plus 1, then the elements
//	pointer               0 for nil, 1 and the target, or 2 plus an earlier target's number
//	error                 0 for nil, or 1 and its text
//	any                   0 for nil, or the number of a basic type and the value
//	other interfaces      0 for nil, or 1, a layout and the value
//	time.Time             seconds, nanoseconds, the zone's name and its offset
//
// Pointers to one target stay so within one [Put]. A pointer into another value,
// and slices or maps that share memory, are loaded as copies.
package codec
