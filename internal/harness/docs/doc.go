// Package docs holds the tests that keep the README and the manual true: their Go
// code is compiled somewhere, and their links lead somewhere.
package docs
