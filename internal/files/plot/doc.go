// Package plot draws series of any length as one SVG picture.
//
// Each [Shape], such as a [Line], takes events in index order and keeps a
// summary of bounded size, finer than the picture can show. A [Figure] stacks
// panels of them on one index axis. The picture depends only on the events, so
// equal input gives equal bytes.
package plot
