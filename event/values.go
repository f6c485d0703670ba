package event

// Pair holds one value from each of two streams.
type Pair[A, B any] struct {
	A A
	B B
}

// Tagged is a value with the number of the input it came from.
type Tagged[T any] struct {
	Source int
	Value  T
}

// Keyed is a value that belongs to one symbol, sensor or other key.
type Keyed[K comparable, T any] struct {
	Key   K
	Value T
}

// Row holds one number for each column. Several stages may see the same row,
// so read it or keep it, but copy it before you change it.
//
// A row that you keep holds at most 512 bytes of its neighbours in memory.
type Row []float64

// Bar is a candle: the first, highest, lowest and last price of a period, and
// the volume traded in it. Volume is 0 for a bar made from prices alone.
type Bar struct {
	Open, High, Low, Close, Volume float64
}

// Quote is an offer to buy BidSize at the price Bid, and one to sell AskSize at
// the price Ask. A market's best two offers are the top of its book.
type Quote struct {
	Bid, Ask, BidSize, AskSize float64
}
