package catalogue

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// constructors returns the parameter names of every exported function that
// returns a Func, by the name that its entry must have.
func constructors(t *testing.T) map[string][]string {
	found := map[string][]string{}
	returnsFunc := regexp.MustCompile(`^(window\.)?Func\[`)
	for _, pattern := range []string{"../../../window/*.go", "../../../window/*/*.go"} {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, path := range paths {
			if strings.HasSuffix(path, "_test.go") {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			require.NoError(t, err)
			prefix := strings.TrimPrefix(file.Name.Name+".", "window.")
			for _, decl := range file.Decls {
				f, ok := decl.(*ast.FuncDecl)
				if ok && f.Recv == nil && f.Name.IsExported() && f.Type.Results != nil &&
					returnsFunc.MatchString(types.ExprString(f.Type.Results.List[0].Type)) {
					found[prefix+f.Name.Name] = parameters(f)
				}
			}
		}
	}
	delete(found, "Define") // makes the others
	return found
}

func parameters(f *ast.FuncDecl) (names []string) {
	for _, field := range f.Type.Params.List {
		for _, name := range field.Names {
			if name.Name != "opts" {
				names = append(names, name.Name)
			}
		}
	}
	return names
}

func TestTableListsEveryFunction(t *testing.T) {
	var listed []string
	for _, e := range entries() {
		listed = append(listed, e.name)
		require.NotEmpty(t, e.subjects, e.name)
		if e.name != "Of" { // which keeps the name of its function
			for _, s := range e.subjects {
				assert.True(t, strings.HasPrefix(s.String(), e.name[strings.Index(e.name, ".")+1:]+"("), "%s is listed under %s", s, e.name)
			}
		}
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(constructors(t))), listed)
}

// The page's warm-up, worked out for the arguments in a subject's name, is the
// one that the subject reports.
func TestStatedWarmup(t *testing.T) {
	all := constructors(t)
	for _, e := range entries() {
		if strings.HasPrefix(e.warmup, inheritedWarmup) {
			continue
		}
		s := e.subjects[0]
		_, list, _ := strings.Cut(strings.TrimSuffix(s.String(), ")"), "(")
		arguments := strings.Split(list, ", ")
		expression := regexp.MustCompile(`[a-zA-Z]+`).ReplaceAllStringFunc(e.warmup, func(name string) string {
			require.Contains(t, all[e.name], name, e.name)
			return arguments[slices.Index(all[e.name], name)]
		})
		stated, err := types.Eval(token.NewFileSet(), nil, token.NoPos, expression)
		require.NoError(t, err, e.name)
		assert.Equal(t, strconv.Itoa(s.Warmup()), stated.Value.String(), "%s: %s", s, e.warmup)
	}
}
