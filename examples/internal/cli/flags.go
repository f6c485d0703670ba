package cli

import (
	"errors"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // for systems that have no zones of their own
	"unicode/utf8"

	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
)

func (c *Command) addFlags() {
	c.Flags.StringVar(&c.Out, "out", "", "write to this `file` (.csv or .jsonl, with or without .gz), not to standard output")
	c.Flags.StringVar(&c.Plot, "plot", "", "also draw the result in this `file` (.html or .svg)")
	c.Flags.BoolVar(&c.graph, "graph", false, "print the pipeline as a Mermaid flowchart, and do not run it")
	c.Flags.BoolVar(&c.jsonl, "jsonl", false, "read JSON Lines, whatever the files are called")
	c.Flags.BoolVar(&c.follow, "follow", false, "keep reading as the files grow, until Ctrl-C")
	c.Flags.BoolVar(&c.skipBad, "skip-bad", false, "report bad rows, and gaps in a followed file, and go on")
	c.Flags.Func("zone", "the `zone` of times that name none, such as Europe/Berlin (default UTC)", func(s string) (err error) {
		c.Zone, err = time.LoadLocation(s)
		return err
	})

	c.toggle("sort", "sort the files in memory, if they are unsorted or newest first", source.Sort())
	c.toggle("drop-late", "drop the rows that step back further than -lateness", source.DropLate())
	c.toggle("day-first", "read 01/02/2024 as the first of February", source.DayFirst())
	c.toggle("month-first", "read 01/02/2024 as the second of January", source.MonthFirst())
	c.toggle("ticks", "read the index as plain counts, not as times", source.Ticks())
	c.toggle("serial-dates", "read the index as a spreadsheet's count of days", source.SerialDates())
	c.toggle("range-start", "stamp a range such as 09:00-10:00 at its start, not its end", source.RangeStart())
	c.toggle("no-index", "number the rows, and ignore any times", source.NoIndex())
	c.toggle("no-quotes", "double quotes are ordinary text, and enclose no cell", source.Quotes(false))
	c.toggle("quotes", "double quotes enclose cells, even one whose lines look like rows", source.Quotes(true))
	c.toggle("no-header", "the files have no header: name columns by number, from 1", source.NoHeader())

	c.option("index", "the `column` of the time, or DATE,TIME for two", func(s string) (source.FileOption, error) {
		return source.IndexColumn(strings.Split(s, ",")...), nil
	})
	c.option("layout", "the times' `layout` in Go's notation, such as \"02.01.06 15:04\"", func(s string) (source.FileOption, error) {
		return source.TimeLayout(s), nil
	})
	c.option("missing", "a `text` that stands for no value; may be repeated", func(s string) (source.FileOption, error) {
		return source.Missing(s), nil
	})
	c.option("epoch", "the `unit` of epoch times: s, ms, us or ns", func(s string) (source.FileOption, error) {
		unit, err := time.ParseDuration("1" + s)
		if err != nil || strings.ContainsAny(s, "0123456789.") {
			return nil, errors.New("give s, ms, us or ns")
		}
		return source.EpochUnit(unit), nil
	})
	c.option("lateness", "how far the index may step back: a `span` such as 1h, or a number of ticks", parseLateness)
	c.option("where", "keep only the rows with `column=value`, or one of column=a,b; may be repeated", func(s string) (source.FileOption, error) {
		column, values, ok := strings.Cut(s, "=")
		if !ok {
			return nil, errors.New("write it as column=value")
		}
		return source.Where(column, strings.Split(values, ",")...), nil
	})
	c.option("separator", "the `character` between cells, or tab", character(source.Separator))
	c.option("decimal", "the decimal `mark`: . or ,", character(source.Decimal))
	c.option("first-year", "the `year` of the first time that has none, or the earliest for two digits", wholeNumber(source.FirstYear))
	c.option("header-line", "the `line`, from 1, that names the columns", wholeNumber(source.HeaderLine))
	c.option("data-line", "the `line`, from 1, on which the rows begin", wholeNumber(source.DataLine))
}

func (c *Command) toggle(name, usage string, option source.FileOption) {
	c.Flags.BoolFunc(name, usage, func(s string) error {
		on, err := strconv.ParseBool(s)
		if on {
			c.options = append(c.options, option)
		}
		return err
	})
}

type parser func(string) (source.FileOption, error)

func (c *Command) option(name, usage string, parse parser) {
	c.Flags.Func(name, usage, func(s string) error {
		option, err := parse(s)
		c.options = append(c.options, option)
		return err
	})
}

func parseLateness(s string) (source.FileOption, error) {
	d, err := time.ParseDuration(s)
	if err == nil {
		return source.Lateness(d), nil
	}
	ticks, err := strconv.ParseInt(s, 10, 64)
	if err != nil {
		return nil, errors.New("give a duration such as 90s or 24h, or a number of ticks")
	}
	return source.Lateness(event.Index(ticks)), nil
}

func character(option func(rune) source.FileOption) parser {
	return func(s string) (source.FileOption, error) {
		if s == "tab" || s == `\t` {
			s = "\t"
		}
		if utf8.RuneCountInString(s) != 1 {
			return nil, errors.New("give one character")
		}
		return option([]rune(s)[0]), nil
	}
}

func wholeNumber(option func(int) source.FileOption) parser {
	return func(s string) (source.FileOption, error) {
		n, err := strconv.Atoi(s)
		if err != nil {
			return nil, errors.New("give a whole number")
		}
		return option(n), nil
	}
}

var flagNames = strings.NewReplacer(
	"source.Sort", "-sort", "source.Lateness", "-lateness", "source.DropLate", "-drop-late",
	"source.DayFirst", "-day-first", "source.MonthFirst", "-month-first", "source.TimeLayout", "-layout",
	"source.TimeZone", "-zone", "source.EpochUnit", "-epoch", "source.SerialDates", "-serial-dates",
	"source.Ticks", "-ticks", "source.Times", "-epoch ns", "source.IndexColumn", "-index", "source.NoIndex", "-no-index",
	"source.Separator", "-separator", "source.Decimal", "-decimal", "source.Missing", "-missing",
	"source.HeaderLine", "-header-line", "source.DataLine", "-data-line", "source.Where", "-where",
	"source.FirstYear", "-first-year", "source.Quotes(false)", "-no-quotes", "source.Quotes(true)", "-quotes",
	"source.OnBadRow", "-skip-bad", "source.OnGap", "-skip-bad", "source.Follow", "-follow", "source.JSONL", "-jsonl",
)

// withFlags words an error with the flags in place of the options behind them.
func withFlags(err error) string { return flagNames.Replace(err.Error()) }
