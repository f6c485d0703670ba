package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

// requireFiles checks the names and contents of everything in dir.
func requireFiles(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	got := map[string]string{}
	for _, e := range entries {
		b, err := os.ReadFile(filepath.Join(dir, e.Name()))
		require.NoError(t, err)
		got[e.Name()] = string(b)
	}
	require.Equal(t, want, got)
}

func needUnix(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes, links and devices")
	}
}

func TestReplacesOnlyOnSuccess(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	boom := errors.New("boom")
	fail := func(w io.Writer) error { return errors.Join(text("half")(w), boom) }

	require.ErrorIs(t, Write(path, fail), boom)
	requireFiles(t, dir, map[string]string{})

	require.NoError(t, Write(path, text("old")))
	require.ErrorIs(t, Write(path, fail), boom)
	require.Panics(t, func() { _ = Write(path, func(io.Writer) error { panic(boom) }) })
	requireFiles(t, dir, map[string]string{"out": "old"})

	require.NoError(t, Write(path, text("new")))
	requireFiles(t, dir, map[string]string{"out": "new"})
}

func TestErrorsNameTheTarget(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "missing", "out")
	err := Write(path, text("x"))
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.ErrorContains(t, err, path)
	require.ErrorContains(t, Write(dir, text("x")), dir)
}

func TestKeepsTheMode(t *testing.T) {
	needUnix(t)
	for _, mode := range []fs.FileMode{0o600, 0o666} {
		path := filepath.Join(t.TempDir(), "out")
		require.NoError(t, Write(path, text("old")))
		require.NoError(t, os.Chmod(path, mode))
		require.NoError(t, Write(path, text("new")))
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.Equal(t, mode, info.Mode())
	}
}

func TestFollowsLinks(t *testing.T) {
	needUnix(t)
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	require.NoError(t, os.Symlink("real", link))
	for _, s := range []string{"made through a dangling link", "replaced"} {
		require.NoError(t, Write(link, text(s)))
		requireFiles(t, dir, map[string]string{"link": s, "real": s})
	}
}

func TestWritesStraightToAnOpenFile(t *testing.T) {
	needUnix(t)
	r, w, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, Write(fmt.Sprintf("/dev/fd/%d", w.Fd()), text("piped")))
	require.NoError(t, w.Close())
	got, err := io.ReadAll(r)
	require.NoError(t, errors.Join(err, r.Close()))
	require.Equal(t, "piped", string(got))

	dir := t.TempDir()
	f, err := os.Create(filepath.Join(dir, "log"))
	require.NoError(t, err)
	require.NoError(t, text("first ")(f))
	require.NoError(t, Write(fmt.Sprintf("/dev/fd/%d", f.Fd()), text("second")))
	require.NoError(t, f.Close())
	requireFiles(t, dir, map[string]string{"log": "first second"})
}

func TestSyncsTheFileBeforeItAsksAndTheFolderAfterTheRename(t *testing.T) {
	needUnix(t)
	path := filepath.Join(t.TempDir(), "new")
	var steps []string
	note := func(step string) {
		_, err := os.Stat(path)
		steps = append(steps, fmt.Sprint(step, " ", err == nil))
	}
	defer func(was func(*os.File) error) { syncFile = was }(syncFile)
	syncFile = func(f *os.File) error {
		info, err := f.Stat()
		note(map[bool]string{false: "file", true: "folder"}[info.IsDir()])
		return err
	}
	require.NoError(t, WriteIf(path, text("x"), func() error { note("ask"); return nil }))
	require.Equal(t, []string{"file false", "ask false", "folder true"}, steps)

	full := errors.New("the disk is full")
	syncFile = func(*os.File) error { return full }
	require.ErrorIs(t, WriteIf(path, text("y"), func() error { panic("asked, though not ready") }), full)
	requireFiles(t, filepath.Dir(path), map[string]string{"new": "x"})
}

func TestTargetIsTheSameForEverySpelling(t *testing.T) {
	needUnix(t)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(dir+"/a/b", 0o700))
	require.NoError(t, os.Symlink("a/b", dir+"/short"))
	require.NoError(t, os.Symlink("../out", dir+"/a/b/link"))
	t.Chdir(dir + "/short")
	for _, path := range []string{dir + "/a/out", "../out", "link", dir + "/short/../out", dir + "/a/./b/link"} {
		require.Equal(t, dir+"/a/out", Target(path), path)
	}
	for _, path := range []string{"", os.DevNull, "/dev/stdout", "/dev/fd/1"} {
		require.Empty(t, Target(path), path)
	}
}

func TestMkdirAllSyncsTheParentOfEveryNewFolder(t *testing.T) {
	needUnix(t)
	t.Chdir(t.TempDir())
	var synced []string
	defer func(was func(*os.File) error) { syncFile = was }(syncFile)
	syncFile = func(f *os.File) error {
		synced = append(synced, f.Name())
		return nil
	}
	require.NoError(t, MkdirAll("a/b/c/", 0o700))
	require.NoError(t, MkdirAll("a/b", 0o700))
	require.DirExists(t, "a/b/c")
	require.Equal(t, []string{"a/b", "a", "."}, synced)
}

func TestARefusedRenameKeepsTheOutput(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	err := WriteIf(path, text("whole"), func() error { return os.Mkdir(path, 0o700) })
	kept, _ := filepath.Glob(filepath.Join(filepath.Dir(path), ".braid-*"))
	require.Len(t, kept, 1)
	require.ErrorContains(t, err, "is kept as "+kept[0])
	data, err := os.ReadFile(kept[0])
	require.NoError(t, err)
	require.Equal(t, "whole", string(data))
}

func TestAPathIsUsedInOneWayAtATime(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	first, second, replacing := Appending("out"), Appending("out"), Replacing(filepath.Join(dir, "out"))
	require.NoError(t, errors.Join(first.Begin(), first.Begin(), second.Begin()))
	first.End(nil)
	require.ErrorContains(t, replacing.Begin(), "another replaces it")
	second.End(nil)
	require.NoError(t, replacing.Begin())
	require.ErrorContains(t, Appending("out").Begin(), "another replaces it")
	replacing.End(nil)
	require.Empty(t, uses)
	requireFiles(t, dir, map[string]string{})
}
