package catalogue

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRecipes(t *testing.T) {
	for _, r := range recipes(3) {
		t.Run(r.names, func(t *testing.T) {
			got, err := r.last()
			require.NoError(t, err)
			require.Len(t, got, len(r.want))
			for i, want := range r.want {
				assert.InDelta(t, want, got[i], r.tolerance*math.Abs(want))
			}
		})
	}
}
