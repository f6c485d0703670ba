//go:build !linux

package follow

import (
	"io/fs"
	"os"
	"sync/atomic"
)

// events stands for the account of a folder that only Linux is asked for.
type events struct{}

func openEvents(*atomic.Int32, int32) *events         { return nil }
func (*events) close()                                {}
func (*events) watch(string, ...changeKind) int       { return -1 }
func (*events) watchOpen(*os.File, ...changeKind) int { return -1 }
func (*events) unwatch(int)                           {}
func (*events) read(func(change))                     {}

func touched(info fs.FileInfo) int64 { return info.ModTime().UnixNano() }
