// Fused fails if the compiler joins a product and a sum of braid's into one
// instruction. That rounds once instead of twice, so the bits would depend on the
// processor. The remedy is to write the product as float64(a*b).
//
//	go run ./internal/harness/fused [os/arch ...]
//
// Run it from the root of the module. It compiles for each target, by default
// linux/arm64 and linux/amd64 with GOAMD64=v3, and reads the assembly listing. It
// runs nothing, so any machine will do.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const module = "github.com/braid/braid/"

// packages are compiled with all that they import. A generic function is compiled
// only where it is used, and the last two use every window function and operator.
var packages = []string{"./window/...", "./operators", "./source", "./sink", "./internal/harness/catalogue", "./internal/harness/graphs"}

// exempt holds the folders whose floats reach no result: those of stage measure time
// to size the queues.
var exempt = []string{"stage/", "internal/harness/"}

func main() {
	targets := os.Args[1:]
	if len(targets) == 0 {
		targets = []string{"linux/arm64", "linux/amd64"}
	}
	for _, target := range targets {
		if err := check(target); err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", target, err)
			os.Exit(1)
		}
	}
}

func check(target string) error {
	system, arch, _ := strings.Cut(target, "/")
	build := exec.Command("go", append([]string{"build", "-trimpath", "-race=false", "-gcflags=" + module + "...=-S"}, packages...)...)
	build.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "GOAMD64=v3", "CGO_ENABLED=0")
	listing, err := build.StderrPipe()
	if err != nil {
		return err
	}
	if err := build.Start(); err != nil {
		return err
	}
	places, readErr := fusedPlaces(listing)
	_, _ = io.Copy(io.Discard, listing) // lets the build end if the reading failed
	if err := errors.Join(readErr, build.Wait()); err != nil {
		return fmt.Errorf("compiling: %w", err)
	}
	return judge(places, os.ReadFile)
}

// place is a line of a file in the module.
type place struct {
	file string
	line int
}

var instruction = regexp.MustCompile(`\(` + regexp.QuoteMeta(module) + `(\S+\.go):(\d+)\)\tV?FN?M(ADD|SUB)`)

// fusedPlaces returns the lines that a listing has fused instructions for.
func fusedPlaces(listing io.Reader) (map[place]bool, error) {
	places := map[place]bool{}
	lines := bufio.NewScanner(listing)
	lines.Buffer(nil, 1<<24) // the names of generic functions are long
	for lines.Scan() {
		text := lines.Text()
		if !strings.Contains(text, "MADD") && !strings.Contains(text, "MSUB") {
			continue
		}
		if match := instruction.FindStringSubmatch(text); match != nil {
			line, _ := strconv.Atoi(match[2])
			places[place{match[1], line}] = true
		}
	}
	return places, lines.Err()
}

// judge reports the places that did not ask for it by calling math.FMA, which gives
// the same bits everywhere. braid has such calls, so a listing with none was misread.
func judge(places map[place]bool, read func(file string) ([]byte, error)) error {
	var faults []string
	var asked int
	for p := range places {
		if slices.ContainsFunc(exempt, func(folder string) bool { return strings.HasPrefix(p.file, folder) }) {
			continue
		}
		source, err := read(p.file)
		if err != nil {
			return err
		}
		text := strings.Split(string(source), "\n")[p.line-1]
		if strings.Contains(text, "math.FMA(") {
			asked++
			continue
		}
		faults = append(faults, fmt.Sprintf("%s:%d: %s", p.file, p.line, strings.TrimSpace(text)))
	}
	slices.Sort(faults)
	switch {
	case len(faults) > 0:
		return fmt.Errorf("these sums are fused with a product: write the product as float64(a*b)\n%s", strings.Join(faults, "\n"))
	case asked == 0:
		return errors.New("the listing does not even show the calls of math.FMA, so it cannot be trusted")
	}
	return nil
}
