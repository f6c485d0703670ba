// Package formula is the scaffolding on which a window function that is written
// the plain way is fast.
//
// A [Formula] has one method, which takes a short run of samples with no NaN in
// it. A [State] wraps it: it cuts the input into such runs, handles NaN and the
// warm-up outside the formula's loop, and makes Step a run of one sample. So
// Step and Run give the same bits from one piece of arithmetic.
//
// A formula is written in one of two ways.
//
// A recurrence copies its state to local variables, loops, and copies it back.
// Locals stay in registers, while a field costs a store and a load between one
// sample and the next. [Smoother] is a value for that reason.
//
// A formula made of windows runs each of them over the whole run, into a column
// that it has from [Borrow], and then combines the columns in one loop.
// [Rolling], [Lag] and [Share] are such parts.
//
// A formula that does little to a wide sample, such as a bar, waits for memory.
// As a [Scanner] it does its work while the next samples arrive.
//
// A formula's fields are its saved state, and their names are part of the saved
// format. Settings are tagged `checkpoint:"-"`. Every product that feeds a sum
// is written float64(a*b), which forbids a fused multiply-add, so that every
// processor gives the same bits.
package formula
