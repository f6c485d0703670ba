// Package cli is what the examples that read files share: the flags of the file
// sources, -graph, -plot and -out, a progress line, and the exit status.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// Program is one example.
type Program struct {
	Name string
	// Usage is the arguments on its first line, and then what the program does.
	Usage string
	// Setup adds the program's own flags to c. It returns the function that wires
	// the pipeline for the arguments that are not flags.
	Setup func(c *Command) func(p *stage.Pipeline, args []string) error
}

// Command is one run of a program.
type Command struct {
	Flags  *flag.FlagSet
	Stdout io.Writer
	// Stderr is for After, when the progress line has gone.
	Stderr io.Writer
	// Plot and Out are the paths that the flags -plot and -out gave, or empty.
	Plot, Out string
	// After, if set, is called after a clean run.
	After func() error

	inputs
	graph  bool
	stdin  io.Reader
	screen *screen
}

// UsageError is a mistake in the command line.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// Main runs the program on the process's arguments, and exits.
func (prog Program) Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills
	os.Exit(prog.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// Run runs the program and returns its exit status: 1 after an error, 2 for a
// wrong command line, and 130 if ctx ended it. With -follow, that is a clean end.
func (prog Program) Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &Command{Flags: flag.NewFlagSet(prog.Name, flag.ContinueOnError), stdin: stdin, screen: &screen{name: prog.Name, stderr: stderr}}
	c.Stdout, c.Stderr = c.screen.share(stdout), stderr
	c.addFlags()
	wire := prog.Setup(c)

	args, err := c.parse(args)
	if err == nil {
		err = c.run(ctx, wire, args)
	}
	_, usage := errors.AsType[UsageError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, flag.ErrHelp):
		_, _ = fmt.Fprintf(stdout, "Usage: %s [flags] %s\n\nFlags:\n", prog.Name, prog.Usage)
		c.Flags.SetOutput(stdout)
		c.Flags.PrintDefaults()
		return 0
	case usage:
		c.screen.say("%v\nRun %s -h for help.", err, prog.Name)
		return 2
	case ctx.Err() != nil:
		c.screen.say("interrupted")
		return 130
	}
	if fileErr, ok := errors.AsType[*source.FileError](err); ok {
		err = fileErr
	}
	c.screen.say("%s", withFlags(err))
	return 1
}

// parse reads the flags, which may also follow the other arguments.
func (c *Command) parse(args []string) (rest []string, err error) {
	c.Flags.SetOutput(io.Discard)
	for len(args) > 0 {
		if err := c.Flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil {
			return nil, UsageError(err.Error())
		}
		n := len(args) - c.Flags.NArg()
		if n == len(args) || n > 0 && args[n-1] == "--" {
			return append(rest, args[n:]...), nil
		}
		rest, args = append(rest, args[n]), args[n+1:]
	}
	return rest, nil
}

func (c *Command) run(ctx context.Context, wire func(*stage.Pipeline, []string) error, args []string) error {
	var opts []stage.Option
	if c.follow {
		opts = append(opts, stage.DrainOnCancel(drainDeadline))
	}
	p := stage.NewPipeline(opts...)
	if err := wire(p, args); err != nil {
		return err
	}
	if err := c.checkPaths(); err != nil {
		return err
	}
	if c.graph {
		_, err := io.WriteString(c.Stdout, p.Mermaid())
		return err
	}
	stop := c.screen.showProgress(p, isTerminal(c.screen.stderr))
	err := p.Run(ctx)
	stop()
	if n := c.skipped.Load(); n > 0 {
		c.screen.say("bad rows skipped: %d", n)
	}
	if err == nil && c.After != nil {
		err = c.After()
	}
	return err
}
