package docs

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	root    = os.DirFS("../../..")
	goBlock = regexp.MustCompile("(?ms)^ *```go\n(.*?)^ *```")
	anyCode = regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	link    = regexp.MustCompile(`\]\(([^)#:]+)(#[^)]*)?\)`)
)

// read returns the text of every file with an extension, by its path.
func read(t *testing.T, ext string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && path.Ext(name) == ext {
			var text []byte
			text, err = fs.ReadFile(root, name)
			files[name] = strings.ReplaceAll(string(text), "\r", "")
		}
		return err
	}))
	require.NotEmpty(t, files)
	return files
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestEveryGoBlockIsCompiled(t *testing.T) {
	var code []string
	for _, text := range read(t, ".go") {
		code = append(code, squeeze(text))
	}
	blocks := 0
	for name, text := range read(t, ".md") {
		for _, match := range goBlock.FindAllStringSubmatch(text, -1) {
			block := squeeze(match[1])
			blocks++
			assert.True(t, slices.ContainsFunc(code, func(file string) bool { return strings.Contains(file, block) }),
				"%s: no .go file holds\n%s", name, match[1])
		}
	}
	require.Positive(t, blocks)
}

func TestEveryLinkLeadsToAFile(t *testing.T) {
	links := 0
	for name, text := range read(t, ".md") {
		for _, match := range link.FindAllStringSubmatch(anyCode.ReplaceAllString(text, ""), -1) {
			_, err := fs.Stat(root, path.Join(path.Dir(name), match[1]))
			links++
			assert.NoError(t, err, name)
		}
	}
	require.Positive(t, links)
}
