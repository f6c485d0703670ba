package conformance

import (
	"bytes"
	"encoding/json"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
)

type vector struct {
	Name, Op   string
	Params     map[string]json.RawMessage
	Inputs     []stream
	Want       stream
	Error      *string
	Rtol, Atol float64
}

type stream struct {
	Index   []event.Index // nil if it is positional
	Values  []value
	Sources []int
	Keys    []string
}

// value is a number or a list of them.
type value event.Row

func (v *value) UnmarshalJSON(text []byte) error {
	*v = value{}
	for _, field := range strings.FieldsFunc(string(text), func(r rune) bool { return strings.ContainsRune(`[]", `, r) }) {
		x, err := strconv.ParseFloat(field, 64)
		if err != nil {
			return err
		}
		*v = append(*v, x)
	}
	return nil
}

func load(t *testing.T, path string) (vectors []vector) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for lines := json.NewDecoder(bytes.NewReader(text)); lines.More(); {
		var v vector
		require.NoError(t, lines.Decode(&v), "case %d", len(vectors)+1)
		vectors = append(vectors, v)
	}
	return vectors
}
