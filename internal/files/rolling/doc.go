// Package rolling spreads a stream over files, by period and by size, for every format.
//
// A file is written as a draft, in a hidden folder of the sink's own. Once it is whole
// it is published: it moves to its name, or to the next free number of that name.
// Without checkpoints that happens at once.
//
// A checkpoint holds the length of the open draft, and lists the drafts that are whole.
// Those are published only when it is on disk, so no published row comes again. A restored
// run publishes what is left of them, cuts the open draft back, and removes all later ones.
//
// A format that cannot go on from a length, as Parquet cannot, also writes its rows to a
// journal. The checkpoint then holds the journal's length, and a restored run makes the
// draft again from it. Either way, a checkpoint ends no file.
package rolling
