// Package follow keeps track of the files that pass under one name, as a log's do
// when it is rotated, so that a reader misses none of them or learns that it has.
//
// A [Watcher] looks at the name every 20 ms, however far behind its reader is, and
// holds each file open until it has been read. A file that was renamed stays open
// for a while, since its writer may not have noticed. What happened between two
// looks is found out in two ways:
//
//   - On Linux, the kernel's account of the folder (a ledger) lists every file that
//     took the name, and what it is called now.
//   - Otherwise, after a truncation and after a restart, a search of the folder finds
//     the file by a [Trace] of its contents, and its successors by their names.
//
// What neither can account for becomes a [Gap].
package follow
