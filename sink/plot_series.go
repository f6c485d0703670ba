package sink

import (
	"context"
	"errors"
	"io"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/plot"
	"github.com/braid/braid/stage"
)

// PlotPanel is one chart of a [Plot]. Make it with [Panel].
type PlotPanel struct {
	title  string
	series []PlotSeries
}

// Panel groups series that share a value axis. Series of very different size,
// such as a price and a correlation, read better in a panel each.
func Panel(title string, series ...PlotSeries) PlotPanel { return PlotPanel{title, series} }

// PlotSeries is a stream and the way to draw it. Make it with [Line], [Points],
// [Band] or [Candles]. Its name goes in the legend, unless it is empty.
type PlotSeries struct {
	name string
	// wire adds the sink that reads the stream into a new shape.
	wire func(spec stage.Spec, file *plotFile) plot.Shape
}

// Line joins the values of s with straight strokes, and marks each if they are
// few. NaN and the infinities leave a gap.
func Line(name string, s stage.Stream[float64]) PlotSeries {
	return plotSeries(name, s, nil, func(l *plot.Line, _ stage.Info, b event.Batch[float64]) {
		for i, v := range b.Values {
			l.Add(b.Index[i], v)
		}
	})
}

// Points marks the values of s with dots and does not join them, as suits alerts
// or orders. NaN and the infinities are left out.
func Points(name string, s stage.Stream[float64]) PlotSeries {
	return plotSeries(name, s, nil, func(p *plot.Points, _ stage.Info, b event.Batch[float64]) {
		for e := range b.All() {
			p.Add(e.Index, e.Value)
		}
	})
}

// Band shades the area between the two edges of each value of s, behind the
// panel's other series. An edge that is NaN or infinite leaves a gap.
func Band[T any](name string, s stage.Stream[T], edges func(T) (low, high float64)) PlotSeries {
	var err error
	if edges == nil {
		err = errors.New("the band's function is nil")
	}
	return plotSeries(name, s, err, func(band *plot.Band, _ stage.Info, b event.Batch[T]) {
		for i, v := range b.Values {
			low, high := edges(v)
			band.Add(b.Index[i], low, high)
		}
	})
}

// Candles draws each bar of s centred on its index: green if it rose and red
// if it fell or, where a panel has several such series, hollow and filled in a
// colour for each. Bars too close to tell apart merge into wider ones, and the
// legend then gives their width. A price that is NaN or infinite leaves a gap.
// Volume is not drawn.
func Candles(name string, s stage.Stream[event.Bar]) PlotSeries {
	return plotSeries(name, s, nil, func(c *plot.Candles, info stage.Info, b event.Batch[event.Bar]) {
		c.Kind, c.StartStamped = info.Kind, info.StartStamped
		for i, bar := range b.Values {
			c.Add(b.Index[i], bar)
		}
	})
}

func plotSeries[T, S any, Shape interface {
	*S
	plot.Shape
}](name string, s stage.Stream[T], err error, add func(Shape, stage.Info, event.Batch[T]),
) PlotSeries {
	return PlotSeries{name, func(spec stage.Spec, file *plotFile) plot.Shape {
		shape := Shape(new(S))
		spec.Err = err
		spec.State = stage.CannotResume("a plot is drawn from one whole run: write the series with sink.CSV and sink.Append, and plot that file")
		stage.Sink(s, spec, func(_ context.Context, in *stage.Reader[T]) error {
			for {
				b, err := in.Next()
				if errors.Is(err, io.EOF) {
					break
				} else if err != nil {
					return err
				}
				add(shape, in.Info(), b)
			}
			return file.seriesEnded(in.AwaitRun)
		})
		return shape
	}}
}
