// Package graphs builds random pipelines together with a plain sequential model
// of each, and runs them against it. The property tests and the soak command
// share it.
package graphs
