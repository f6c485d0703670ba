package rolling

import (
	"io/fs"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/internal/files/listing"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func folderWithDraft(t *testing.T) *folder {
	f := &folder{path: t.TempDir(), hidden: ".hidden"}
	require.NoError(t, f.make())
	t.Cleanup(func() { f.close(false, false) })
	require.NoError(t, f.root.WriteFile(f.draft(0), []byte("new"), 0o600))
	return f
}

func TestNeitherWayOfMovingReplacesAFile(t *testing.T) {
	for _, move := range []func(*os.Root, string, string) error{move, moveByLink} {
		f := folderWithDraft(t)
		require.NoError(t, f.root.WriteFile("taken", []byte("old"), 0o600))
		require.ErrorIs(t, move(f.root, f.draft(0), "taken"), fs.ErrExist)
		require.NoError(t, move(f.root, f.draft(0), "free"))
		for name, want := range map[string]string{"taken": "old", "free": "new"} {
			got, err := f.root.ReadFile(name)
			require.NoError(t, err)
			assert.Equal(t, want, string(got))
		}
		_, err := f.root.Lstat(f.draft(0))
		assert.ErrorIs(t, err, fs.ErrNotExist)
	}
}

func TestADraftThatWasLinkedBeforeAKillIsNotPublishedAgain(t *testing.T) {
	f := folderWithDraft(t)
	require.NoError(t, f.root.Link(f.draft(0), "a_0003.csv"))
	require.NoError(t, f.publish([]whole{{Name: "a.csv"}}))
	var names []string
	for _, dir := range []string{".", f.hidden} {
		require.NoError(t, f.each(dir, func(name string) { names = append(names, name) }))
	}
	assert.ElementsMatch(t, []string{f.hidden, "a_0003.csv"}, names)
}

func TestNumberedNamesSortInOrder(t *testing.T) {
	assert.Equal(t, "v1.2/a.b_0012.csv.gz", numbered("v1.2/a.b.csv.gz", 12))
	for _, name := range []string{"a", "15.csv", "a.b.jsonl.gz"} {
		var files []string
		for _, n := range []int{0, 1, 2, 10, 9999, 10_000} {
			files = append(files, numbered(name, n))
			back, ok := numberOf(numbered(name, n), name)
			assert.True(t, ok && back == n, "%s %d", name, n)
		}
		assert.True(t, slices.IsSortedFunc(files, listing.Compare), files)
		assert.True(t, slices.IsSorted(files[:5]), files)
	}
	for _, other := range []string{"a_1.csv", "a_0000.csv", "a_0001", "a_-001.csv", "ab_0001.csv", "a_99999999999999999999.csv"} {
		_, ok := numberOf(other, "a.csv")
		assert.False(t, ok, other)
	}
}
