package main

import (
	"fmt"
	"math/bits"
	"time"

	"github.com/braid/braid/event"
)

// digest sums up the rows of an answer, in whatever order they come.
type digest struct {
	rows int64
	sum  uint64
}

func (d *digest) add(h hash) {
	d.rows++
	d.sum += uint64(h.num(0))
}

func (d digest) String() string { return fmt.Sprintf("%d rows with the digest %016x", d.rows, d.sum) }

// hash takes in the cells of one result, from left to right. It is cheap, so
// that the job is what gets timed. FlinkPeer.java has its twin.
type hash uint64

// at begins a result with its time, in milliseconds since 1970.
func at(millis int64) hash { return hash(0).num(millis) }

func atIndex(i event.Index) hash { return at(int64(i) / int64(time.Millisecond)) }

func (h hash) num(n int64) hash {
	return hash(bits.RotateLeft64((uint64(h)^uint64(n))*0x9e3779b97f4a7c15, 29))
}

func (h hash) text(s string) hash {
	h = h.num(int64(len(s)))
	for ; len(s) >= 8; s = s[8:] {
		h = h.num(int64(s[0]) | int64(s[1])<<8 | int64(s[2])<<16 | int64(s[3])<<24 |
			int64(s[4])<<32 | int64(s[5])<<40 | int64(s[6])<<48 | int64(s[7])<<56)
	}
	var rest int64
	for i := range len(s) {
		rest = rest<<8 | int64(s[i])
	}
	return h.num(rest)
}
