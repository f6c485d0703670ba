// Package golden holds checkpoints that released versions wrote, of every operator
// and of the sources and sinks that need no file or server, each with the output that
// must follow it. The other packages hold those of their own sources and sinks.
//
// A checkpoint of one release must open in every later one, so when a test here
// fails, the change needs a migration and not a new file. To store the checkpoints of
// a release, copy this folder into a checkout of it, and run there:
//
//	go test ./internal/harness/golden -write COMMIT
package golden
