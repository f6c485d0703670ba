// Package appendfile adds rows to a file that others may add to as well. Under
// checkpoints, a restored run takes back what it wrote after its checkpoint, and
// nothing else.
//
// The file's bytes do not say who wrote them, so two hidden files beside it do:
//
//   - Each sink has a journal. Before a write, it records there where the rows will
//     go and their checksums, and syncs that. A restored run removes the bytes that
//     match the records from after its checkpoint.
//   - If other rows follow those bytes, they move up. The list of cuts says so, and
//     every sink corrects its saved offsets by it. Most files never have one.
//
// Where no journal covers the rows after a checkpoint, they are in doubt. They then
// stay, and the sink leaves out the rows that it finds among them.
//
// Sinks hold a lock on the file for each write and for taking back. Other programs do
// not, so the file is shortened only if it has not grown meanwhile.
package appendfile
