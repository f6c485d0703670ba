package slab_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/slab"
)

func TestRowsDoNotOverlap(t *testing.T) {
	var slabs slab.Rows
	var rows []event.Row
	for width := range 200 {
		row := slabs.Next(width)
		require.Equal(t, width, cap(row))
		for i := range row {
			row[i] += float64(width)
		}
		rows = append(rows, row)
	}
	for width, row := range rows {
		require.True(t, slices.Equal(slices.Repeat(event.Row{float64(width)}, width), row), "width %d", width)
	}
}
