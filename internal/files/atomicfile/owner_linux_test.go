package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

const me, other = 1001, 1002

// ownedFile makes a file, in a folder that anybody may write to.
func ownedFile(t *testing.T, uid, gid int, mode, folderMode fs.FileMode) string {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file away")
	}
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	if err := os.Chown(path, uid, gid); err != nil {
		t.Skip("this system has no other users:", err)
	}
	require.NoError(t, os.Chmod(path, mode))
	require.NoError(t, os.Chmod(dir, 0o777|folderMode))
	t.Chdir(dir) // the folders above it are closed to others
	return "out"
}

// asUser calls f with only the rights of the user me.
func asUser(t *testing.T, f func() error) error {
	require.NoError(t, syscall.Seteuid(me))
	defer func() { require.NoError(t, syscall.Seteuid(0)) }()
	return f()
}

func TestKeepsTheOwnerAndGroup(t *testing.T) {
	for _, owner := range []int{0, other} {
		path := ownedFile(t, owner, other, 0o640, 0)
		require.NoError(t, Write(path, text("new")))
		info, err := os.Stat(path)
		require.NoError(t, err)
		stat := info.Sys().(*syscall.Stat_t)
		require.Equal(t, []int{owner, other, 0o640}, []int{int(stat.Uid), int(stat.Gid), int(info.Mode())})
	}
}

func TestWhatWouldChangeHandsIsRefusedAtTheStart(t *testing.T) {
	for want, file := range map[string]func() string{
		"its folder is sticky": func() string { return ownedFile(t, other, other, 0o666, fs.ModeSticky) },
		"would lose its owner": func() string { return ownedFile(t, other, other, 0o666, 0) },
		"would lose its group": func() string { return ownedFile(t, me, other, 0o640, 0) },
	} {
		err := asUser(t, Replacing(file()).Begin)
		require.ErrorContains(t, err, want)
		require.ErrorIs(t, err, fs.ErrPermission)
		requireFiles(t, ".", map[string]string{"out": "old"})
	}
}

func TestAUserReplacesAFileOfTheirOwnInAStickyFolder(t *testing.T) {
	path := ownedFile(t, me, other, 0o644, fs.ModeSticky)
	require.NoError(t, asUser(t, func() error { return Write(path, text("new")) }))
	requireFiles(t, ".", map[string]string{"out": "new"})
}
