package rolling

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"unsafe"
)

// renameat2 is the number of that system call, which package syscall lacks on most machines.
var renameat2 = map[string]uintptr{"amd64": 316, "386": 353, "arm": 382, "arm64": 276, "riscv64": 276}[runtime.GOARCH]

const noReplace = 1 // RENAME_NOREPLACE

// renameNoReplace is [move] in one step, or fails with [errors.ErrUnsupported].
func renameNoReplace(root *os.Root, from, to string) error {
	if renameat2 == 0 {
		return errors.ErrUnsupported
	}
	var dirs [2]*os.File
	var names [2]*byte
	for i, path := range [2]string{from, to} {
		var err error
		if names[i], err = syscall.BytePtrFromString(filepath.Base(path)); err != nil {
			return err
		}
		if dirs[i], err = root.Open(filepath.Dir(path)); err != nil {
			return err
		}
		defer func() { _ = dirs[i].Close() }()
	}
	for {
		_, _, errno := syscall.Syscall6(renameat2, dirs[0].Fd(), uintptr(unsafe.Pointer(names[0])),
			dirs[1].Fd(), uintptr(unsafe.Pointer(names[1])), noReplace, 0)
		switch errno {
		case 0:
			return nil
		case syscall.EINTR:
		case syscall.EINVAL, syscall.EPERM: // from a file system without the flag, such as NFS, or a sandbox without the call
			return errors.ErrUnsupported
		default:
			return errno
		}
	}
}
