// Package catalogue holds one table that lists every function of package window
// and its families. From it, each function is held to the laws that they all
// share, is raced against its peers by ../bench, has its saved state checked
// against testdata, and gets its row in docs/functions.
//
// To add a function, give it an entry. Then rewrite the pages, and add its saved
// state to testdata:
//
//	go test ./internal/harness/catalogue -update
package catalogue
