package codec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/internal/checkpoints/codec"
)

func TestDataWithoutAddedFieldsLoads(t *testing.T) {
	type before struct{ b, d int64 }
	type after struct {
		a struct{ x, y int } `checkpoint:",added"`
		b int64
		n int64 `checkpoint:"c,added"`
		d int64
		e string `checkpoint:",added"`
		f string `checkpoint:",added"`
	}
	data, err := codec.Marshal(&[]before{{1, 2}, {3, 4}})
	require.NoError(t, err)
	loaded := []after{{n: 9}}
	require.NoError(t, codec.Unmarshal(data, &loaded))
	assert.Equal(t, []after{{b: 1, n: 9, d: 2}, {b: 3, d: 4}}, loaded)

	saved := []after{{a: struct{ x, y int }{1, 2}, b: 3, n: 4, d: 5, e: "e", f: "f"}}
	roundTrip(t, &saved, &loaded)
	assert.Equal(t, saved, loaded)
}
