// Package catalogue is all tests. One table lists every function of the window
// and ta packages. From it, each function is held to the laws that they all
// share, is benchmarked, and gets its row in docs/functions.md.
//
// To add a function, give it an entry and rewrite the page:
//
//	go test ./internal/harness/catalogue -update
package catalogue
