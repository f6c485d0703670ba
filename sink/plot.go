package sink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/atomicfile"
	"github.com/braid/braid/internal/files/plot"
	"github.com/braid/braid/stage"
)

// Plot draws streams of p in one self-contained file, a page or a picture as
// path ends in .html or .svg. The panels are stacked on one axis of times in
// UTC, or of ticks and row numbers; the two sorts do not mix. The streams need
// not have the same indexes, and none waits for another.
//
// Plot keeps the first, last, lowest and highest value of each pixel column, so
// neither memory nor the file grows with the input, and no spike is lost. It
// writes the file only once the whole run has ended cleanly or been drained.
func Plot(p *stage.Pipeline, path, title string, panels ...PlotPanel) {
	if p == nil {
		return // there is no Run to report it
	}
	name := "Plot(" + filepath.Base(path)
	file := &plotFile{path: path, use: atomicfile.Replacing(path), figure: plot.Figure{Title: title}}
	claim := atomicfile.Target(path)
	var errs []error
	switch strings.ToLower(filepath.Ext(path)) {
	case ".html":
		file.render = plot.Figure.HTML
	case ".svg":
		file.render = plot.Figure.SVG
	default:
		errs = append(errs, errors.New("the file name must end in .html or .svg"))
	}
	if len(panels) == 0 {
		errs = append(errs, errors.New("it needs at least one panel"))
	}
	for i, panel := range panels {
		if len(panel.series) == 0 {
			errs = append(errs, fmt.Errorf("panel %d (%q) has no series", i, panel.title))
		}
		drawn := plot.Panel{Title: panel.title}
		for _, s := range panel.series {
			stages := len(p.Snapshot())
			if s.wire != nil {
				spec := stage.Spec{Name: name + ", " + s.name + ")", Describe: func(_ *stage.Info, in []stage.Info) error {
					return file.describe(s.name, in[0].Kind)
				}}
				spec.Close = file.close
				spec.Claims, claim = claim, "" // one series claims the file for all
				drawn.Series = append(drawn.Series, plot.Series{Name: s.name, Shape: s.wire(spec, file)})
			}
			if len(p.Snapshot()) == stages {
				errs = append(errs, fmt.Errorf("series %q of panel %d is not a stream of this pipeline", s.name, i))
			} else {
				file.unclosed++
			}
			file.running++
		}
		file.figure.Panels = append(file.figure.Panels, drawn)
	}
	if err := errors.Join(errs...); err != nil {
		// There may be no stream, and so no sink, to carry the error to Run.
		file.running++
		stage.Source(p, stage.SourceConfig{Name: name + ")", Err: err, State: stage.Stateless()},
			func(context.Context, *stage.Emitter[struct{}]) error { return err })
	}
}

// plotFile is what the sinks of one plot share. The last of them writes it.
type plotFile struct {
	path   string
	use    *atomicfile.Use
	render func(plot.Figure) []byte

	mu       sync.Mutex
	figure   plot.Figure
	axisBy   string // the series that gave the figure its kind
	begun    bool   // its use of the path has
	running  int    // the series that have yet to end
	unclosed int    // those whose stages have yet to close
}

// describe gives a series its place on the axis. The first also finds a file that
// cannot be written, before the run's work is done and not after.
func (f *plotFile) describe(series string, kind event.Kind) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.begun {
		f.begun = true
		if err := f.use.Begin(); err != nil {
			return err
		}
	}
	switch axis := f.figure.Kind; {
	case kind == event.Unknown:
	case axis != event.Unknown && (axis == event.Times) != (kind == event.Times):
		return fmt.Errorf("series %q (%v) and %q (%v) cannot share an axis", f.axisBy, axis, series, kind)
	case axis == event.Unknown || axis == event.Positional:
		f.figure.Kind, f.axisBy = kind, series
	}
	return nil
}

// close gives the path up after the last series.
func (f *plotFile) close(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unclosed--
	if f.unclosed == 0 {
		f.use.End(err)
	}
}

// seriesEnded lets the last series draw the figure. The file is ready before
// awaitRun is called, so that a failure keeps every other sink from committing.
func (f *plotFile) seriesEnded(awaitRun func() error) error {
	f.mu.Lock()
	f.running--
	last := f.running == 0
	f.mu.Unlock()
	if !last {
		return nil
	}
	return atomicfile.WriteIf(f.path, func(w io.Writer) error {
		_, err := w.Write(f.render(f.figure))
		return err
	}, awaitRun)
}
