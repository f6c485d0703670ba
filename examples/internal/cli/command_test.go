package cli_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/examples/internal/cli"
	"github.com/braid/braid/examples/internal/clitest"
	"github.com/braid/braid/stage"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// cat writes the column v of its file.
var cat = cli.Program{Name: "cat", Usage: "FILE", Setup: func(c *cli.Command) func(*stage.Pipeline, []string) error {
	return func(p *stage.Pipeline, args []string) error {
		cli.Write(c, c.Column(p, args[0], "v"))
		return nil
	}
}}

func TestFlagsReachTheSource(t *testing.T) {
	for flags, c := range map[string]struct{ text, want string }{
		"-sort":                             {"t,v\n2,1\n1,2\n", "1,2 2,1"},
		"-lateness 1 -drop-late":            {"t,v\n3,1\n2,2\n1,3\n", "2,2 3,1"},
		"-day-first -zone Asia/Tokyo":       {"t,v\n01/02/2024,1\n", "2024-01-31T15:00:00Z,1"},
		"-month-first":                      {"t,v\n01/02/2024,1\n", "2024-01-02T00:00:00Z,1"},
		"-index b -epoch ms":                {"a,b,v\n1,2,3\n", "1970-01-01T00:00:00.002Z,3"},
		"-layout 2006":                      {"t,v\n2024,1\n", "2024-01-01T00:00:00Z,1"},
		"-ticks":                            {"t,v\n20240314,1\n", "20240314,1"},
		"-serial-dates":                     {"t,v\n45365,1\n", "2024-03-14T00:00:00Z,1"},
		"-separator : -decimal ,":           {"t:v\n1:1,234\n", "1,1.234"},
		"-header-line 2 -data-line 4":       {"v\nt,v\n0,0\n1,1\n", "1,1"},
		"-jsonl -where k=a,b -missing -999": {`{"k":"b","v":-999}` + "\n{}", "0,NaN"},
	} {
		got := clitest.Run(t, cat, c.text, append([]string{"-"}, strings.Fields(flags)...)...)
		assert.Equal(t, clitest.Result{Stdout: "time,value\n" + strings.ReplaceAll(c.want, " ", "\n") + "\n"}, got, flags)
	}
}

func TestExitStatus(t *testing.T) {
	help := clitest.Run(t, cat, "", "-h")
	assert.Zero(t, help.Status)
	assert.Contains(t, help.Stdout, "-lateness span")
	for _, flag := range []string{"-nope", "-epoch=x", "-lateness=x", "-where=x", "-separator=ab", "-zone=Mars", "-data-line=x"} {
		assert.Equal(t, 2, clitest.Run(t, cat, "", flag, "-").Status, flag)
	}
	const bad = "t,v\n1,1\n2\n"
	assert.Equal(t, 1, clitest.Run(t, cat, bad, "-").Status)
	skipped := clitest.Run(t, cat, bad, "-skip-bad", "-")
	assert.Zero(t, skipped.Status)
	assert.Regexp(t, "^cat: skipping standard input: line 3: .*\ncat: bad rows skipped: 1\n$", skipped.Stderr)
}

func TestOut(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.jsonl")
	require.Equal(t, clitest.Result{}, clitest.Run(t, cat, "t,v\n1,2\n", "-out", path, "-"))
	assert.Contains(t, clitest.Run(t, cat, "", "-out", path, path).Stderr, "also an input")
	assert.Contains(t, clitest.Run(t, cat, "", "-out", path, filepath.Join(filepath.Dir(path), "*.jsonl")).Stderr, "also an input")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, `{"time":1,"value":2}`+"\n", string(text))
}

func TestInterruptOnSilentInput(t *testing.T) {
	for flag, status := range map[string]int{"-follow": 0, "-follow=false": 130} {
		synctest.Test(t, func(t *testing.T) {
			r, w := io.Pipe()
			defer func() { _ = w.Close() }()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			var out strings.Builder
			assert.Equal(t, status, cat.Run(ctx, []string{flag, "-"}, io.MultiReader(strings.NewReader("t,v\n1,2\n"), r), &out, io.Discard))
			assert.Equal(t, "time,value\n1,2\n", out.String())
		})
	}
}
