//go:build !purego

package column

// HasAVX2 reports whether the processor and the system run AVX2.
func HasAVX2() bool {
	const (
		needed    = 1<<23 | 1<<27 | 1<<28 // leaf 1, ECX: POPCNT, OSXSAVE and AVX
		wideState = 1<<1 | 1<<2           // XCR0: the XMM and YMM registers
		avx2      = 1 << 5                // leaf 7, EBX
	)
	leaves, _, _ := cpuid(0)
	if _, _, c := cpuid(1); leaves < 7 || c&needed != needed || xcr0()&wideState != wideState {
		return false
	}
	_, b, _ := cpuid(7)
	return b&avx2 != 0
}

func cpuid(leaf uint32) (a, b, c uint32)
func xcr0() uint32
