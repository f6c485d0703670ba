// Package tutorial holds the tests that follow the README and docs/tutorial.md as a reader
// does. It is in this module because the tutorial's last step uses it.
package tutorial
