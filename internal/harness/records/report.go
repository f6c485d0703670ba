package main

import (
	"fmt"
	"io"
	"math"
	"strings"
	"time"
)

// target is how many times as fast as another side braid must be, and aims to be.
type target struct{ must, aim float64 }

// rivalry is braid in one form against one other side.
type rivalry struct{ form, side string }

var (
	meanTargets = map[rivalry]target{
		{"csv", loopSide}:    {1.2, 2},
		{"jsonl", loopSide}:  {1.2, 2},
		{"memory", loopSide}: {0.8, 1.5},
		{"csv", duckDBSide}:  {0.8, 1.2},
		{"csv", flinkSide}:   {6, 10},
	}
	jobTarget   = target{0.4, 1} // for each job against its plain loop
	smallTarget = target{0.5, 1}
)

// report prints each result as it comes, and sums them up at the end.
type report struct {
	out       io.Writer
	rows      int
	section   string
	rivalries []rivalry
	speedUps  map[rivalry][]float64
	missed    []string
}

func (r *report) printf(format string, args ...any) { _, _ = fmt.Fprintf(r.out, format, args...) }

// begin starts a table, unless it is the current one.
func (r *report) begin(section string, columns ...string) {
	if r.section != section {
		r.section = section
		r.printf("\n| %s | %s |\n|%s\n", section, strings.Join(columns, " | "), strings.Repeat("--:|", len(columns)+1))
	}
}

// judge returns the mark of a speed-up, and notes a miss.
func (r *report) judge(title string, speedUp float64, t target) string {
	if speedUp >= t.must {
		return ""
	}
	r.missed = append(r.missed, fmt.Sprintf("%s: %.2fx, where it must be %gx", title, speedUp, t.must))
	return " MISSED"
}

func speedUp(ours, theirs outcome) float64 { return float64(theirs.wall) / float64(ours.wall) }

// add prints a job's row. The first side is braid.
func (r *report) add(id string, f form, sides []side, best []outcome) {
	columns := []string{"results", "braid", "its CPU", "its allocations", "its bytes"}
	for _, s := range sides[1:] {
		columns = append(columns, s.name, "speed-up")
	}
	r.begin("from "+f.name, columns...)
	ours, n := best[0], float64(r.rows)
	r.printf("| %s | %d | %.1f | %.1f | %.2f | %.0f |", id, ours.answer.rows,
		float64(ours.wall)/n, float64(ours.cpu)/n, float64(ours.allocations)/n, float64(ours.bytes)/n)
	for i, theirs := range best[1:] {
		v, x, mark := rivalry{f.name, sides[1+i].name}, speedUp(ours, theirs), ""
		if _, judged := meanTargets[v]; judged && v.side == loopSide {
			mark = r.judge(id+" from "+f.name, x, jobTarget)
		}
		r.printf(" %.1f | %.2fx%s |", float64(theirs.wall)/n, x, mark)
		if r.speedUps == nil {
			r.speedUps = map[rivalry][]float64{}
		}
		if r.speedUps[v] == nil {
			r.rivalries = append(r.rivalries, v)
		}
		r.speedUps[v] = append(r.speedUps[v], x)
	}
	r.printf("\n")
}

func (r *report) addSmall(ours, theirs outcome) {
	const title = "five stages over 100 items, wiring included"
	cost := func(o outcome) string {
		return fmt.Sprintf("%.1f µs, %d allocations, %d bytes",
			float64(o.wall)/float64(time.Microsecond)/smallRuns, o.allocations/smallRuns, o.bytes/smallRuns)
	}
	r.begin("gauge", "braid", "plain channels", "speed-up", "must, aim")
	x := speedUp(ours, theirs)
	r.printf("| %s | %s | %s | %.2fx | %gx, %gx%s |\n", title, cost(ours), cost(theirs), x, smallTarget.must, smallTarget.aim, r.judge(title, x, smallTarget))
}

func (r *report) summarize() {
	for _, v := range r.rivalries {
		r.begin("braid", "jobs", "geometric mean", "must, aim", "worst job")
		logs, worst := 0.0, math.Inf(1)
		for _, x := range r.speedUps[v] {
			logs, worst = logs+math.Log(x), min(worst, x)
		}
		title, mean := "from "+v.form+" against "+v.side, math.Exp(logs/float64(len(r.speedUps[v])))
		goal := "none"
		if t, ok := meanTargets[v]; ok {
			goal = fmt.Sprintf("%gx, %gx%s", t.must, t.aim, r.judge(title, mean, t))
		}
		r.printf("| %s | %d | %.2fx | %s | %.2fx |\n", title, len(r.speedUps[v]), mean, goal, worst)
	}
	if len(r.rivalries) > 0 {
		r.printf("\nAgainst its plain loop, each job must reach %gx, and the aim is %gx.\n", jobTarget.must, jobTarget.aim)
	}
	if len(r.missed) == 0 {
		r.printf("\nEvery must of these rows is met.\n")
		return
	}
	r.printf("\nMISSED:\n- %s\n", strings.Join(r.missed, "\n- "))
}
