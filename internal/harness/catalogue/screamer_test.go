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
	{"Segment", "operators.ApplyByKey"},
	{"RollingSeasonalMean", "operators.ApplyByKey"},
	{"RollingSeasonalStd", "operators.ApplyByKey"},
	{"RollingSeasonalZscore", "operators.ApplyByKey"},
	{"MARKET", "backtest.TargetOnBook"},
	// These give one number for a whole array, which is braid's last. Their examples hold screamer's results.
	{"probabilistic_sharpe", "risk.ProbabilisticSharpe"},
	{"deflated_sharpe", "risk.DeflatedSharpe"},
}

// onArrays has the names that work on whole arrays and not on streams, and the way to do the same.
var onArrays = [][2]string{
	{"circular_shift", "`slices.Concat(x[k:], x[:k])`, with a random k"},
	{"permute_returns", "`rand.Shuffle` the ratios of each price to the one before, and run `window.ExpandingProd()` over the first price and them"},
	{"permute_bars", "likewise, with each open's ratio to the close before, and each bar's ratios to its open"},
	{"segment_shuffle", "cut the targets where they change, `rand.Shuffle` the pieces, and `slices.Concat` them; equal neighbours then merge"},
	{"position_test strategy_test", "run `window.Chain(strategy, backtest.Report())` over many such copies, and count those whose last `Sharpe` beats the real one"},
	{"walk_forward", "for each fold, take the candidate with the best `backtest.Report` over `x[t-train:t]`, and keep its targets for `x[t:t+test]`"},
	{"reshape", "`operators.Map`, to the type that the next stage takes"},
}

func TestEveryFunctionOfScreamerIsRaced(t *testing.T) {
	var want, raced []string
	for _, e := range entries() {
		want = append(want, strings.Fields(e.peers.screamer)...)
	}
	for _, r := range recipes(3) {
		want = append(want, strings.Fields(r.names)...)
	}
	for _, d := range duels() {
		raced = append(raced, d.name())
	}
	assert.ElementsMatch(t, want, append(raced, "backtest_report")) // which only labels the columns of BacktestReport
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
	for _, r := range recipes(3) {
		mapped = append(mapped, strings.Fields(r.names)...)
	}
	for _, row := range onArrays {
		mapped = append(mapped, strings.Fields(row[0])...)
	}
	all, err := os.ReadFile("testdata/screamer.txt") // screamer.__all__, in version 3.8.0
	require.NoError(t, err)
	assert.ElementsMatch(t, strings.Fields(string(all)), mapped)
}

// requireDeclared checks that a package has a function or a type.
func requireDeclared(t *testing.T, qualified string) {
	folder, name, _ := strings.Cut(strings.NewReplacer("backtest.", "window/backtest.", "risk.", "window/risk.").Replace(qualified), ".")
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

	loops := [][]string{{"screamer", "in braid"}}
	for _, row := range onArrays {
		loops = append(loops, []string{codes(row[0]), row[1]})
	}

	requirePageEnds(t, "screamer.md", "\n## Differences in results\n\n"+markdown(differenceRows())+
		"\n## On whole arrays\n\n"+markdown(loops)+
		"\n## The same name\n\n"+markdown(byPackage(same))+
		"\n## Another name\n\n"+markdown(renamed)+
		"\n## Recipes\n\n"+recipeNote+"\n\n"+markdown(recipeRows(t)))
}

// differenceRows returns each declared difference, with the functions that have it.
func differenceRows() [][]string {
	rows := [][]string{{"function", "screamer", "braid"}}
	for _, d := range duels() {
		if d.difference == (difference{}) {
			continue
		}
		row := []string{code(d.name()), d.difference.screamer, d.difference.braid}
		if i := slices.IndexFunc(rows, func(other []string) bool { return slices.Equal(other[1:], row[1:]) }); i >= 0 {
			rows[i][0] += ", " + row[0]
		} else {
			rows = append(rows, row)
		}
	}
	return rows
}

const recipeNote = "`pair` is `event.Pair[float64, float64]`, with screamer's first input in A; for Kyle's lambda, put the return in A and the\n" +
	"signed flow in B. `root` is `window.Map(math.Sqrt)`, and `n`, `a`, `b`, `c`, `periods`, `names` and `decay` are your parameters.\n" +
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
	text, err := os.ReadFile("recipes.go")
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
	require.Len(t, rows[1:], len(recipes(3)))
	return rows
}
