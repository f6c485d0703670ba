//go:build !purego

package column

import "golang.org/x/sys/cpu"

// HasAVX2 reports whether the processor and the system run all that the assembly
// uses, and GODEBUG has not turned it off, as cpu.avx2=off does.
func HasAVX2() bool { return cpu.X86.HasAVX && cpu.X86.HasAVX2 }
