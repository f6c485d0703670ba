package docs

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestImportsRunOneWay(t *testing.T) {
	const root, module = "../../../", `"github.com/braid/braid/`
	checked := 0
	require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		name := strings.TrimPrefix(filepath.ToSlash(path), root)
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "internal/harness/") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		require.NoError(t, err)
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(spec.Path.Value, module)
			if !ours {
				continue
			}
			checked++
			assert.NotContains(t, imported, "harness", name)
			if strings.HasPrefix(name, "internal/keyed/") { // the engine is a stage, for operators and sinks
				assert.Regexp(t, `^(event"|stage"|window"|internal/)`, imported, name)
			} else if strings.HasPrefix(name, "internal/") {
				assert.Regexp(t, `^(event"|internal/)`, imported, name)
			}
		}
		return nil
	}))
	assert.Greater(t, checked, 100)
}
