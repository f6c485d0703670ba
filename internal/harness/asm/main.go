// Asm writes braid's assembly, with github.com/mmcloughlin/avo:
//
//	go generate -C internal/harness/asm
//
// Each routine is the twin of a Go function, and must give its bits. So it does the
// same operations in the same order, and never fuses a product with a sum. The package
// that gets the routine declares it, says what it needs, and tests it against its twin.
//
// vector.go has the arithmetic that the routines are written in, and flow.go their
// arguments and loops. Registers are virtual: avo assigns them.
package main

import (
	"flag"
	"log"
	"os"
	"regexp"

	. "github.com/mmcloughlin/avo/build"
)

//go:generate go run . -out ../../base/nan/scan_amd64.s nan
//go:generate go run . -out ../../functions/column/fours_amd64.s column
//go:generate go run . -out ../../functions/slide/vector_amd64.s slide
//go:generate go run . -out ../../../window/extremes_amd64.s window
//go:generate go run . -out ../../../window/ta/fours_amd64.s ta

// packages lists what writes the routines of each package.
var packages = map[string][]func(){
	"nan":    {anyNaN},
	"column": {columns},
	"slide":  {replace, shortWindows, sums, moments, higherMoments, extrema, positions, weighted, pairs},
	"window": {extremes},
	"ta":     {indicators},
}

func main() {
	flag.Parse()
	writers, ok := packages[flag.Arg(0)]
	if !ok {
		log.Fatalf("there are no routines for the package %q", flag.Arg(0))
	}
	ConstraintExpr("!purego")
	for _, write := range writers {
		write()
	}
	Generate()
	checkRegisters(flag.Lookup("out").Value.String())
}

// forbidden matches the registers that avo turns to when the others run out. Vectors
// from 16 on need AVX-512, and the dynamic linker takes R15.
var forbidden = regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|R15)\b`)

func checkRegisters(path string) {
	text, err := os.ReadFile(path)
	if err != nil {
		log.Fatal(err)
	}
	if name := forbidden.Find(text); name != nil {
		log.Fatalf("%s uses %s: some routine holds too many values at once", path, name)
	}
}
