// Package graphs builds random pipelines together with a plain sequential model
// of each, and runs them against it: once, with a fault, or over several restarts
// from checkpoints. The property tests and the soak command share it.
//
// To run more graphs, or one again by the seed that its failure printed:
//
//	go test ./internal/harness/graphs -graphs 10000 -timeout 0
//	go test ./internal/harness/graphs -run Suspended -graphs 1 -seed 8589934592
package graphs
