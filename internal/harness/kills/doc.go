// Package kills tests that a file-to-file job under checkpoints leaves the same
// bytes as one clean run, however often and whenever its process is killed. Rows that
// another program appends after a kill must all stay.
//
//	go test ./internal/harness/kills -v -kills 1000
package kills
