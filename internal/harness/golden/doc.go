// Package golden holds a stored checkpoint of every kind of operator state, and
// tests that each still resumes. A checkpoint of one release must open in every
// later one, so when a test here fails, the change needs a migration and not a new
// file. To store the checkpoints of new cases, which replaces none:
//
//	go test ./internal/harness/golden -write
package golden
