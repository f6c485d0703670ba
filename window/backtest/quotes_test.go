package backtest_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window/backtest"
)

// The mid of the second book is NaN, although no number in its sample is.
func TestABookWithoutAMidReplacesNoQuoteInARun(t *testing.T) {
	book, endless := event.Quote{Bid: 99, Ask: 101}, event.Quote{Bid: math.Inf(-1), Ask: math.Inf(1)}
	in := []event.Pair[event.Quote, backtest.Tape]{
		{A: event.Quote{Bid: 99, Ask: 200, BidSize: 1}, B: backtest.Tape{Price: 100, Size: 1, Book: book}},
		{A: event.Quote{Bid: 50, Ask: 200, BidSize: 1}, B: backtest.Tape{Price: 100, Size: 1, Book: endless}},
		{A: event.Quote{Bid: 50, Ask: 200, BidSize: 1}, B: backtest.Tape{Price: 98, Size: 1, Book: book}},
	}
	f := backtest.QuotesOnTape(1)
	state, err := f.New()
	require.NoError(t, err)
	var stepped []backtest.Account
	for _, v := range in {
		stepped = append(stepped, state.Step(0, v))
	}
	assert.InDelta(t, 1, stepped[2].Position, 0)
	assert.Equal(t, fmt.Sprint(stepped), fmt.Sprint(outputs(t, f, in...)))
}
