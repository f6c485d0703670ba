package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/braid/braid/internal/harness/catalogue"
)

// The targets for the geometric means: over the whole library, and against screamer.
const (
	meanMust, meanAim         = 1.7, 3
	screamerMust, screamerAim = 1.2, 2
)

// report prints each result as it comes, and sums them up at the end.
type report struct {
	out     io.Writer
	section string
	results []result
	missed  []string
}

func (r *report) printf(format string, args ...any) { _, _ = fmt.Fprintf(r.out, format, args...) }

// begin starts a table, unless it is the current one.
func (r *report) begin(section string, columns ...string) {
	if r.section != section {
		r.section = section
		r.printf("\n| %s | %s |\n|%s\n", section, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)+1))
	}
}

func (r *report) addGauge(g gauge, measured figures) {
	r.begin("gauge", "result", "target")
	target := g.target
	for _, f := range measured {
		if f.value > f.limit {
			target = g.target + " MISSED"
			r.missed = append(r.missed, fmt.Sprintf("%s: %v, where the limit is %.3g", g.title, figures{f}, f.limit))
		}
	}
	r.printf("| %s | %v | %s |\n", g.title, measured, target)
}

func (r *report) add(x result) {
	r.begin(path.Dir(x.id), "braid", "peer", "speed-up", "must, aim", "largest difference")
	r.results = append(r.results, x)
	target := fmt.Sprintf("%gx", x.must)
	if x.must == 0 {
		target = "in the mean"
	} else if x.aim > 0 {
		target += fmt.Sprintf(", %gx", x.aim)
	}
	if x.speedUp() < x.must {
		target += " MISSED"
		r.missed = append(r.missed, fmt.Sprintf("%s: %.2fx, where it must be %gx", x.title, x.speedUp(), x.must))
	}
	difference := fmt.Sprintf("%.1g", x.difference)
	if x.apart {
		difference = "deliberate"
	}
	r.printf("| %s | %.1f | %s %.1f | %.2fx | %s | %s |\n", x.title, x.ours, x.peer, x.theirs, x.speedUp(), target, difference)
}

func (r *report) summarize() {
	library := where(r.results, func(x result) bool { return x.inMean })
	if len(library) > 0 {
		r.begin("rows against TA-Lib, bottleneck or polars", "number", "geometric mean", "under 1x")
		r.printMean("all", library)
		r.printMean("functions with a small window, or none", where(library, func(x result) bool { return x.isFunction() && x.n < catalogue.Large }))
		r.printMean("functions with a large window", where(library, func(x result) bool { return x.isFunction() && x.n >= catalogue.Large }))
		r.printMean("operators", where(library, func(x result) bool { return !x.isFunction() }))
		r.judge("the geometric mean", library, meanMust, meanAim)
	}
	if rows := where(r.results, result.isScreamer); len(rows) > 0 {
		r.begin("rows against screamer", "number", "geometric mean", "under 1x")
		r.printMean("all", rows)
		for _, kind := range []string{"function", "recipe", "operator"} {
			r.printMean(kind+"s", where(rows, func(x result) bool { return path.Dir(x.id) == "screamer/"+kind }))
		}
		r.printMean("those whose answers agree", where(rows, func(x result) bool { return !x.apart }))
		r.judge("the geometric mean against screamer", rows, screamerMust, screamerAim)
	}

	const worstRows = 12
	slices.SortStableFunc(r.results, func(a, b result) int { return cmp.Compare(a.speedUp(), b.speedUp()) })
	if len(r.results) > worstRows {
		r.begin("worst rows", "peer", "speed-up")
		for _, x := range r.results[:worstRows] {
			r.printf("| %s | %s | %.2fx |\n", x.title, x.peer, x.speedUp())
		}
	}

	if len(r.missed) == 0 {
		r.printf("\nEvery must of these rows is met.\n")
		return
	}
	r.printf("\nMISSED:\n- %s\n", strings.Join(r.missed, "\n- "))
}

// judge holds the geometric mean of the rows to its target.
func (r *report) judge(what string, rows []result, must, aim float64) {
	mean := geometricMean(rows)
	r.printf("\nThe geometric mean is %.2fx. It must be %gx, and the aim is %gx.\n", mean, must, aim)
	if mean < must {
		r.missed = append(r.missed, fmt.Sprintf("%s: %.2fx, where it must be %gx", what, mean, must))
	}
}

func (r *report) printMean(title string, rows []result) {
	if len(rows) > 0 {
		slower := where(rows, func(x result) bool { return x.speedUp() < 1 })
		r.printf("| %s | %d | %.2fx | %d |\n", title, len(rows), geometricMean(rows), len(slower))
	}
}

func geometricMean(rows []result) float64 {
	var logs float64
	for _, x := range rows {
		logs += math.Log(x.speedUp())
	}
	return math.Exp(logs / float64(len(rows)))
}

func where(rows []result, keep func(result) bool) []result {
	return slices.DeleteFunc(slices.Clone(rows), func(x result) bool { return !keep(x) })
}
