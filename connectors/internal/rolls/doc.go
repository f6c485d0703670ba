// Package rolls tests and measures the sinks that roll, in all formats together. A job under
// checkpoints must leave the files of one clean run, however often its process is killed. If
// BRAID_DUCKDB names a duckdb program, that reads the files too.
//
//	go test -C connectors ./internal/rolls -v -kills 200
//	go test -C connectors ./internal/rolls -run '^$' -bench . -benchtime 5x
package rolls
