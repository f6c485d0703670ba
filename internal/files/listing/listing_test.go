package listing

import (
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCompareTakesNumbersByValue(t *testing.T) {
	sorted := []string{"", "2024-01-31.csv", "2024-02-01.csv", "part", "part-02", "part-2", "part-2.gz", "part-10",
		"part-99999999999999999999999", "part-a"}
	for i, a := range sorted {
		assert.Zero(t, Compare(a, a))
		for _, b := range sorted[i+1:] {
			assert.Negative(t, Compare(a, b), "%q, %q", a, b)
			assert.Positive(t, Compare(b, a), "%q, %q", b, a)
		}
	}
}

func TestExpand(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a10.csv", "a1.csv", "a2.csv", "a[1].csv", "._a1.csv"} {
		require.NoError(t, os.WriteFile(name, nil, 0o600))
	}
	require.NoError(t, os.Mkdir("folder.csv", 0o700))

	files, err := Expand("a[1].csv", "*.csv", "._*")
	require.NoError(t, err)
	assert.Equal(t, []string{"a[1].csv", "a1.csv", "a2.csv", "a10.csv", "a[1].csv", "._a1.csv"}, files)

	for _, path := range []string{"*.tsv", "absent.csv", "a[.csv", "fold*"} {
		_, err = Expand("a1.csv", path)
		assert.ErrorIs(t, err, fs.ErrNotExist)
		assert.ErrorContains(t, err, path)
	}
}
