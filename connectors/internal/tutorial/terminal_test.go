//go:build unix

package tutorial

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	module = "github.com/braid/braid"
	// useClone makes a new module use this clone, and not a release.
	useClone = "go mod edit -replace " + module + `="$ROOT" -replace ` + module + `/connectors="$ROOT/connectors"` + "\n"
	// patience is the longest wait for one step, which may have to compile all of braid.
	patience = 5 * time.Minute
)

var modInit = regexp.MustCompile("go mod init.*\n")

// terminal runs the page's commands, and reads what its program prints.
type terminal struct {
	t         *testing.T
	root, dir string // the repository, and the current folder

	program *exec.Cmd // the last "go run", until its output has been read to the end
	pipe    *os.File
	output  *bufio.Reader
	answer  string // what the last block with curl printed, until it has been checked
}

func newTerminal(t *testing.T, root string) *terminal {
	term := &terminal{t: t, root: root, dir: t.TempDir()}
	t.Cleanup(func() {
		if term.program != nil {
			_ = term.program.Cancel()
			_ = term.program.Wait()
			_ = term.pipe.Close()
		}
	})
	return term
}

// command returns a shell with a process group of its own, as a terminal gives it. It
// shares the test's caches of builds and modules, and fetches nothing.
func (term *terminal) command(ctx context.Context, script string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "sh", "-ec", script)
	cmd.Dir = term.dir
	cmd.Env = append(cmd.Environ(), "GOPROXY=off", "GOSUMDB=off", "GOWORK=off", "no_proxy=*", "ROOT="+term.root)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// run runs a block of commands. If the last is "go run", it does not wait for that.
func (term *terminal) run(block string) {
	script, program, runs := strings.Cut(block, "go run")
	script = modInit.ReplaceAllStringFunc(script, func(line string) string { return line + useClone })
	asks := strings.HasPrefix(script, "curl")
	if asks { // a reader is too slow to come before the program listens
		script = strings.Replace(script, "curl", "curl --retry 5 --retry-connrefused", 1)
	}
	ctx, cancel := context.WithTimeout(term.t.Context(), patience)
	defer cancel()
	where := filepath.Join(term.t.TempDir(), "pwd")
	cmd := term.command(ctx, script+`pwd > "$WHERE"`)
	cmd.Env = append(cmd.Env, "WHERE="+where)
	said, err := cmd.CombinedOutput()
	require.NoError(term.t, err, "%s", said)
	dir, err := os.ReadFile(where)
	require.NoError(term.t, err)
	term.dir = strings.TrimSpace(string(dir))

	if asks {
		term.answer = string(said)
	}
	if runs {
		term.start("exec go run" + program)
	}
}

func (term *terminal) start(script string) {
	term.requireDone()
	r, w, err := os.Pipe()
	require.NoError(term.t, err)
	cmd := term.command(term.t.Context(), script)
	cmd.Stdout, cmd.Stderr = w, w
	require.NoError(term.t, cmd.Start())
	term.program, term.pipe, term.output = cmd, r, bufio.NewReader(r)
	require.NoError(term.t, w.Close())
	require.NoError(term.t, r.SetReadDeadline(time.Now().Add(patience)))
}

// expect checks curl's answer if there is one, or else the program's next lines.
func (term *terminal) expect(want string) {
	if term.answer != "" {
		require.Equal(term.t, want, term.answer)
		term.answer = ""
		return
	}
	got := ""
	for range strings.Lines(want) {
		line, err := term.output.ReadString('\n')
		if got += line; err != nil {
			break
		}
	}
	require.Equal(term.t, want, got)
}

func (term *terminal) interrupt() {
	require.NotNil(term.t, term.program, "nothing is running")
	require.NoError(term.t, syscall.Kill(-term.program.Process.Pid, syscall.SIGINT))
}

// requireDone waits for the program, which must print nothing that the page does not show.
// That covers a failure too, since "go run" prints the exit status.
func (term *terminal) requireDone() {
	if term.program == nil {
		return
	}
	rest, err := io.ReadAll(term.output)
	require.NoError(term.t, err)
	require.Empty(term.t, string(rest))
	_ = term.program.Wait() // "go run" itself may fail when it is interrupted
	require.NoError(term.t, term.pipe.Close())
	term.program = nil
}
