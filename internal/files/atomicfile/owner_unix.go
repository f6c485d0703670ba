//go:build unix

package atomicfile

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives temp, which lies in dir, the owner and group of old.
func keepOwner(temp *os.File, old fs.FileInfo, dir string) error {
	info, err := temp.Stat()
	if err != nil {
		return err
	}
	want, got := old.Sys().(*syscall.Stat_t), info.Sys().(*syscall.Stat_t)
	if got.Uid != want.Uid {
		err := temp.Chown(int(want.Uid), int(want.Gid))
		switch {
		case err == nil:
			return nil
		case isSticky(dir):
			return fmt.Errorf("it belongs to user %d, and its folder is sticky: run as that user, or write to another path: %w", want.Uid, fs.ErrPermission)
		}
		return fmt.Errorf("it would lose its owner, user %d: run as that user, or remove the file first: %w", want.Uid, fs.ErrPermission)
	}
	if got.Gid == want.Gid {
		return nil
	}
	err = temp.Chown(-1, int(want.Gid))
	// A group that has the same rights as everyone else decides nothing.
	groupRights, otherRights := old.Mode()>>3&7, old.Mode()&7
	if err != nil && groupRights != otherRights {
		return fmt.Errorf("it would lose its group, %d: run as a member of that group, or remove the file first: %w", want.Gid, fs.ErrPermission)
	}
	return nil
}

// isSticky reports a folder, such as /tmp, in which only a file's owner may replace it.
func isSticky(dir string) bool {
	info, err := os.Stat(cmp.Or(dir, "."))
	return err == nil && info.Mode()&fs.ModeSticky != 0
}
