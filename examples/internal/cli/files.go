package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/braid/braid/internal/files/listing"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

const (
	drainDeadline = 5 * time.Second
	shownBadRows  = 10
)

// inputs is what the flags say of the files to read.
type inputs struct {
	// Zone is what the flag -zone gave, or nil.
	Zone *time.Location

	options                []source.FileOption
	jsonl, follow, skipBad bool
	paths                  []string
	skipped                atomic.Int64
}

// Column reads one column of the file at path as the flags say. The path "-" is
// standard input, and a name such as x.jsonl or x.ndjson.gz is JSON Lines.
func (c *Command) Column(p *stage.Pipeline, path, column string) stage.Stream[float64] {
	if c.jsonl || isJSON(path) {
		return source.JSONL(p, shownAs(path), column, c.optionsFor(path)...)
	}
	return source.CSV(p, shownAs(path), column, c.optionsFor(path)...)
}

// Records is [Command.Column] for a type of the program's own.
func Records[T any](c *Command, p *stage.Pipeline, path string, decode func(*source.Record) (T, error)) stage.Stream[T] {
	if c.jsonl || isJSON(path) {
		return source.JSONLFunc(p, shownAs(path), decode, c.optionsFor(path)...)
	}
	return source.CSVFunc(p, shownAs(path), decode, c.optionsFor(path)...)
}

// Write writes s as CSV to standard output, or to the file of the flag -out. Its
// first column is always "time".
func Write[T any](c *Command, s stage.Stream[T], opts ...sink.FileOption) {
	opts = append([]sink.FileOption{sink.IndexColumn("time")}, opts...)
	if c.Out != "" && c.follow {
		opts = append(opts, sink.Append())
	}
	switch {
	case c.Out == "":
		sink.CSVTo(s, c.Stdout, opts...)
	case isJSON(c.Out):
		sink.JSONL(s, c.Out, opts...)
	default:
		sink.CSV(s, c.Out, opts...)
	}
}

// Label returns a file's name without its folder and extensions, for a plot.
func Label(path string) string {
	name := strings.TrimSuffix(filepath.Base(shownAs(path)), ".gz")
	return strings.TrimSuffix(name, filepath.Ext(name))
}

func shownAs(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

func isJSON(path string) bool {
	ext := filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
	return ext == ".jsonl" || ext == ".ndjson" || ext == ".json"
}

func (c *Command) optionsFor(path string) []source.FileOption {
	if files, err := listing.Expand(path); err == nil {
		c.paths = append(c.paths, files...)
	} else {
		c.paths = append(c.paths, path)
	}
	opts := slices.Clone(c.options)
	if path == "-" {
		opts = append(opts, source.FromReader(&interruptible{from: c.stdin}))
	}
	if c.Zone != nil {
		opts = append(opts, source.TimeZone(c.Zone))
	}
	if c.follow {
		opts = append(opts, source.Follow())
	}
	if c.follow && c.skipBad {
		opts = append(opts, source.OnGap(func(gap *source.FileError) { c.screen.say("%v", gap) }))
	}
	if c.skipBad {
		opts = append(opts, source.OnBadRow(func(bad *source.FileError) {
			if c.skipped.Add(1) <= shownBadRows {
				c.screen.say("skipping %s", withFlags(bad))
			}
		}))
	}
	return opts
}

// checkPaths refuses a run that would share standard input or overwrite a file
// that it reads.
func (c *Command) checkPaths() error {
	out, _ := os.Stat(c.Out)
	for i, path := range c.paths {
		if path == "-" && slices.Index(c.paths, path) < i {
			return UsageError("only one file can be standard input")
		}
		if in, err := os.Stat(path); err == nil && out != nil && os.SameFile(in, out) {
			return UsageError(fmt.Sprintf("-out %s is also an input", c.Out))
		}
	}
	return nil
}
