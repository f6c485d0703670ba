// Package rill races braid's calls with workers against the ordered forms of
// github.com/destel/rill. It is a module of its own, so that no user of braid
// depends on rill.
//
//	go test -C internal/harness/rill -run '^$' -bench .
package rill
