//go:build race

package graphs

// slowness divides the number of graphs, so that the race detector takes minutes less.
const slowness = 2
