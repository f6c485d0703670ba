//go:build unix

package tutorial

import (
	"go/format"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	// The programs are built offline. This has "go test" fetch the modules that they need.
	_ "github.com/braid/braid/connectors/monitor"
	_ "github.com/braid/braid/source"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// instruction matches what the page tells its reader to do: a fenced block, or a sentence.
var instruction = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$|Press Ctrl-C")

const root = "../../.."

func TestTheTutorial(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("the tutorial needs curl")
	}
	page := strings.ReplaceAll(read(t, "docs/tutorial.md"), "localhost:8080", freeAddress(t))
	require.GreaterOrEqual(t, follow(t, page), 11)
}

// freeAddress returns an address on loopback at which nothing listens.
func freeAddress(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}

func TestTheReadme(t *testing.T) {
	_, section, _ := strings.Cut(read(t, "README.md"), "## A whole program")
	section, _, _ = strings.Cut(section, "\n## ")
	require.Equal(t, 1, follow(t, section))
}

func read(t *testing.T, name string) string {
	page, err := os.ReadFile(filepath.Join(root, name))
	require.NoError(t, err)
	return strings.ReplaceAll(string(page), "\r", "")
}

// follow does what a page says, in order, and returns how many outputs it has checked.
//
//	go            the first block is main.go, and a later one is what that has become
//	diff          changes main.go
//	sh            is run
//	text          is what curl has printed, or else what the program prints next
//	Press Ctrl-C  interrupts the program
func follow(t *testing.T, page string) int {
	clone, err := filepath.Abs(root)
	require.NoError(t, err)
	term := newTerminal(t, clone)
	program, outputs := "", 0
	for _, match := range instruction.FindAllStringSubmatch(page, -1) {
		t.Log(match[0])
		switch language, text := match[1], match[2]; language {
		case "go":
			if program == "" {
				program = text
				save(t, term.dir, program)
			}
			require.Equal(t, program, text)
		case "diff":
			program = patch(t, program, text)
			save(t, term.dir, program)
		case "sh":
			term.run(text)
		case "text":
			term.expect(text)
			outputs++
		case "":
			term.interrupt()
		default:
			require.Fail(t, "a block that the test cannot follow", language)
		}
	}
	term.requireDone()
	return outputs
}

func save(t *testing.T, dir, program string) {
	formatted, err := format.Source([]byte(program))
	require.NoError(t, err)
	require.Equal(t, string(formatted), program)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.go"), formatted, 0o600))
}

// patch applies a diff, which must fit in exactly one place.
func patch(t *testing.T, program, diff string) string {
	var before, after string
	for line := range strings.Lines(diff) {
		mark, text := line[0], line[1:]
		if mark == '\n' { // an editor has trimmed the mark of a blank line
			text = line
		}
		if mark != '+' {
			before += text
		}
		if mark != '-' {
			after += text
		}
	}
	require.Equal(t, 1, strings.Count(program, before), "the places that have\n%s", before)
	return strings.Replace(program, before, after, 1)
}
