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
	link    = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)

	fenced      = regexp.MustCompile("(?s)```.*?```")
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// followed lists the pages whose programs connectors/internal/tutorial builds and runs.
var followed = []string{"README.md", "docs/tutorial.md"}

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
		if slices.Contains(followed, name) {
			continue
		}
		for _, match := range goBlock.FindAllStringSubmatch(text, -1) {
			block := squeeze(match[1])
			blocks++
			assert.True(t, slices.ContainsFunc(code, func(file string) bool { return strings.Contains(file, block) }),
				"%s: no .go file holds\n%s", name, match[1])
		}
	}
	require.Positive(t, blocks)
}

// anchors returns the names by which a link can lead to a page's headings.
func anchors(page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		name := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		names = append(names, strings.ReplaceAll(name, " ", "-"))
	}
	return names
}

func TestEveryLinkLeadsToAFileAndAHeading(t *testing.T) {
	pages, anchored := read(t, ".md"), 0
	for name, text := range pages {
		for _, match := range link.FindAllStringSubmatch(anyCode.ReplaceAllString(text, ""), -1) {
			target, anchor := name, match[2]
			if match[1] != "" {
				target = path.Join(path.Dir(name), match[1])
			}
			_, err := fs.Stat(root, target)
			assert.NoError(t, err, name)
			if anchor != "" {
				anchored++
				assert.Contains(t, anchors(pages[target]), anchor, "%s links to %s", name, target)
			}
		}
	}
	require.Positive(t, anchored)
}
