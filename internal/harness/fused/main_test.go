package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// verdict judges a listing with one instruction for each line of a file of two.
func verdict(t *testing.T, first, second string) error {
	places, err := fusedPlaces(strings.NewReader(
		"\t0x000c 00012 (" + module + "window/a.go:1)\t" + first + "\tF1, F4, F1, F2\n" +
			"\t0x0010 00016 (" + module + "window/a.go:2)\t" + second + "\tF1, F4, F1, F2\n"))
	require.NoError(t, err)
	return judge(places, func(string) ([]byte, error) { return []byte("x = math.FMA(a, b, c)\n\ty = a*b + c\n"), nil })
}

func TestOnlyACallOfFMAMayBeFused(t *testing.T) {
	for _, fused := range []string{"FMADDD", "FMSUBD", "FNMSUBS", "VFMADD231SD"} {
		assert.ErrorContains(t, verdict(t, fused, fused), "\nwindow/a.go:2: y = a*b + c")
		assert.NoError(t, verdict(t, fused, "MADD"), "integers do not round")
	}
	assert.ErrorContains(t, verdict(t, "FMULD", "FMULD"), "cannot be trusted")
}
