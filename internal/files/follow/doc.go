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
//   - For a file that the ledger has lost sight of, after a truncation, after a restart
//     and on other systems, a search finds the file by a [Trace] of its contents, and
//     its successors by their names.
//
// What neither can account for becomes a [Gap].
//
// A search knows no tool's settings. It has these rules:
//
//   - A file is its contents. It is the same file once it has been moved, copied or
//     compressed, and is read at the same offsets.
//   - A rotated file that the next one begins with is a snapshot, and holds nothing new.
//   - Rotated files lie in the name's folder, in one just below it, or in one that the
//     user has named.
//   - What a rotation has only half done, such as a file whose permissions are yet to be
//     set, is waited for.
package follow
