// Package conformance holds the test that runs the conformance vectors: cases
// with known answers, one JSON object a line. It reads testdata, or the folder
// that the environment variable BRAID_VECTORS names.
//
// A case has a name, an op, params and inputs, and then either want, with rtol
// and atol, or error, if it must fail. A stream is values plus index; without an
// index it is positional. A row is a list, and "NaN", "+Inf" and "-Inf" are
// strings. The answers of indicators.jsonl come from TA-Lib 0.6.4, and the others
// from brute force, with exact rationals wherever sums cancel.
package conformance
