package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

const (
	windowSize = 100
	barWidth   = 50_000 // about 100 events
	manyInputs = 64
	manyKeys   = 1000

	leastEvents = 50_000 // longer than every warm-up
)

// feed is a random walk at random index steps of 1 to 999.
type feed struct {
	index  []event.Index
	values []float64
}

func newFeed(seed uint64, n int) feed {
	r := rand.New(rand.NewPCG(seed, 0))
	f := feed{make([]event.Index, n), make([]float64, n)}
	at, x := event.Index(0), 100.0
	for i := range n {
		at, x = at+event.Index(1+r.IntN(999)), x+0.01*r.NormFloat64()
		f.index[i], f.values[i] = at, x
	}
	return f
}

func (f feed) source(p *stage.Pipeline) stage.Stream[float64] {
	return source.Indexed(p, f.values, f.index)
}

// newBars returns bars whose price wanders around 100, and stays above 0.
func newBars(n int) []event.Bar {
	r := rand.New(rand.NewPCG(0, 0))
	bars, price := make([]event.Bar, n), 100.0
	for i := range bars {
		open := price
		price += 0.1*r.NormFloat64() + 1e-4*(100-price)
		bars[i] = event.Bar{
			Open: open, High: max(open, price) + 0.1*r.Float64(), Low: min(open, price) - 0.1*r.Float64(),
			Close: price, Volume: 0.5 + r.Float64(),
		}
	}
	return bars
}

// data holds the same number of events in each shape that a job needs.
type data struct {
	events int
	dir    string
	one    feed
	other  feed // in lockstep with one, for functions of pairs
	pairs  []event.Pair[float64, float64]
	two    []feed
	many   []feed
	bars   func() []event.Bar
}

func newData(events int, dir string) *data {
	d := &data{events: events, dir: dir, one: newFeed(1, events), other: newFeed(2, events)}
	d.bars = sync.OnceValue(func() []event.Bar { return newBars(events) })
	d.pairs = make([]event.Pair[float64, float64], events)
	for i := range d.pairs {
		d.pairs[i] = event.Pair[float64, float64]{A: d.one.values[i], B: d.other.values[i]}
	}
	d.two = []feed{newFeed(3, events/2), newFeed(4, events/2)}
	// The second takes the steps of the first in reverse, so that they end together.
	// Otherwise one would stand still, where the peers' correlation is not NaN but noise.
	a, b := d.two[0].index, d.two[1].index
	for i := range b {
		if b[i] = a[len(a)-1]; i < len(a)-1 {
			b[i] -= a[len(a)-2-i]
		}
	}
	for i := range uint64(manyInputs) {
		d.many = append(d.many, newFeed(5+i, events/manyInputs))
	}
	return d
}

func (d *data) path(name string) string { return filepath.Join(d.dir, name) }

// saveArrays writes the bars for the peers, and each feed: its indexes, then its values.
func (d *data) saveArrays() error {
	err := save(d.path("bars.bin"), func(w *bufio.Writer) error {
		return binary.Write(w, binary.LittleEndian, nan.Floats(d.bars(), nan.Width[event.Bar]()))
	})
	for name, feeds := range map[string][]feed{"one": {d.one, d.other}, "two": d.two, "many": d.many} {
		for i, f := range feeds {
			err = errors.Join(err, save(d.path(fmt.Sprintf("%s%d.bin", name, i)), func(w *bufio.Writer) error {
				return errors.Join(binary.Write(w, binary.LittleEndian, f.index), binary.Write(w, binary.LittleEndian, f.values))
			}))
		}
	}
	return err
}

// saveCSV writes the two feeds with prices of four decimals. The indexes stay
// whole numbers, which polars writes much faster than times.
func (d *data) saveCSV() (err error) {
	for i, f := range d.two {
		err = errors.Join(err, save(d.path(fmt.Sprintf("two%d.csv", i)), func(w *bufio.Writer) error {
			_, err := w.WriteString("time,price\n")
			for j := 0; j < len(f.index) && err == nil; j++ {
				line := append(strconv.AppendInt(w.AvailableBuffer(), int64(f.index[j]), 10), ',')
				_, err = w.Write(append(strconv.AppendFloat(line, math.Round(f.values[j]*1e4)/1e4, 'f', -1, 64), '\n'))
			}
			return err
		}))
	}
	return err
}

// saveTimed writes one feed with its indexes as times, to the millisecond. line is
// the format of a time and a price.
func (d *data) saveTimed(name, header, line string) error {
	start := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	return save(d.path(name), func(w *bufio.Writer) error {
		_, err := w.WriteString(header)
		for i := 0; i < d.events && err == nil; i++ {
			at := start.Add(time.Duration(d.one.index[i]) * time.Millisecond)
			_, err = fmt.Fprintf(w, line+"\n", at.Format("2006-01-02T15:04:05.000Z"), d.one.values[i])
		}
		return err
	})
}

func save(path string, write func(*bufio.Writer) error) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	return errors.Join(write(w), w.Flush(), f.Close())
}
