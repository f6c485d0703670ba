package catalogue

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sameOperators are the names that screamer and package operators share.
const sameOperators = "Add And CombineLatest Delay Div Dropna Equal Filter GreaterEqual GreaterThan IsFinite IsNan " +
	"LessEqual LessThan Merge Mul Not NotEqual Or Resample Select Sub Where"

// plumbing has the rest of screamer's names that are no window function.
var plumbing = [][2]string{
	{"split", "operators.Split"},
	{"Pipeline", "stage.Pipeline"},
	{"Node", "stage.Stream"},
	{"Input", "source.Slice"},
	{"from_pandas", "source.Indexed"},
	{"to_pandas", "sink.Collect"},
	{"MARKET", "backtest.TargetOnBook"},
}

func TestEveryNameOfScreamerHasOneCounterpart(t *testing.T) {
	mapped := strings.Fields(sameOperators)
	for _, name := range mapped {
		requireDeclared(t, "operators."+name)
	}
	for _, row := range plumbing {
		mapped = append(mapped, row[0])
		requireDeclared(t, row[1])
	}
	for _, e := range entries() {
		mapped = append(mapped, strings.Fields(e.peers.screamer)...)
	}
	for _, r := range recipes() {
		mapped = append(mapped, strings.Fields(r.names)...)
	}
	all, err := os.ReadFile("testdata/screamer.txt") // its names, less those that came after 2.5
	require.NoError(t, err)
	assert.ElementsMatch(t, strings.Fields(string(all)), mapped)
}

// requireDeclared checks that a package has a function or a type.
func requireDeclared(t *testing.T, qualified string) {
	folder, name, _ := strings.Cut(strings.Replace(qualified, "backtest", "window/backtest", 1), ".")
	paths, err := filepath.Glob("../../../" + folder + "/*.go")
	require.NoError(t, err)
	declaration := regexp.MustCompile(`\n(func|type) ` + name + `\b`)
	require.True(t, slices.ContainsFunc(paths, func(path string) bool {
		text, err := os.ReadFile(path)
		return err == nil && declaration.Match(text)
	}), "there is no %s", qualified)
}

func TestScreamerPageMatchesTableAndRecipes(t *testing.T) {
	var same []string
	renamed := [][]string{{"screamer", "braid"}}
	for _, e := range entries() {
		folder, _, qualified := strings.Cut(e.name, ".")
		name := e.name
		if !qualified {
			folder, name = "window", "window."+e.name
		}
		if folder+"."+e.peers.screamer == name {
			same = append(same, name)
		} else if e.peers.screamer != "" {
			renamed = append(renamed, []string{codes(e.peers.screamer), code(name)})
		}
	}
	for _, name := range strings.Fields(sameOperators) {
		same = append(same, "operators."+name)
	}
	for _, row := range plumbing {
		renamed = append(renamed, []string{code(row[0]), code(row[1])})
	}
	slices.SortFunc(renamed[1:], slices.Compare)

	requirePageEnds(t, "screamer.md", "\n## The same name\n\n"+markdown(byPackage(same))+
		"\n## Another name\n\n"+markdown(renamed)+
		"\n## Recipes\n\n"+recipeNote+"\n\n"+markdown(recipeRows(t)))
}

const recipeNote = "`pair` is `event.Pair[float64, float64]`, with screamer's first input in A; for Kyle's lambda, put the return in A and the\n" +
	"signed flow in B. `root` is `window.Map(math.Sqrt)`, and `n`, `a`, `b`, `c`, `periods` and `decay` are your parameters.\n" +
	"The propagator has a tap a·(k + 1)^−b for each sample k of its window."

// byPackage returns one row for each package of the qualified names.
func byPackage(names []string) [][]string {
	slices.Sort(names)
	rows := [][]string{{"package", "functions"}}
	for _, qualified := range names {
		folder, name, _ := strings.Cut(qualified, ".")
		if last := rows[len(rows)-1]; last[0] == code(folder) {
			last[1] += ", " + code(name)
		} else {
			rows = append(rows, []string{code(folder), code(name)})
		}
	}
	return rows
}

// recipeRows returns the names and the source text of each recipe.
func recipeRows(t *testing.T) [][]string {
	text, err := os.ReadFile("recipe_test.go")
	require.NoError(t, err)
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	require.NoError(t, err)
	source := func(node ast.Node) string { return string(text[node.Pos()-file.FileStart : node.End()-file.FileStart]) }

	rows := [][]string{{"screamer", "braid"}}
	for node := range ast.Preorder(file) {
		if call, ok := node.(*ast.CallExpr); ok && source(call.Fun) == "cook" {
			rows = append(rows, []string{codes(strings.Trim(source(call.Args[0]), `"`)), code(source(call.Args[1]))})
		}
	}
	require.Len(t, rows[1:], len(recipes()))
	return rows
}
