// Package filter holds signal filters, as window functions.
//
//   - Recursive filters keep or remove a band of frequencies: [Butterworth],
//     [SuperSmoother], [Decycler], [Roofing].
//   - Weighted sums of the latest samples: [FIR], [FracDiff].
//   - An estimate of a level that is seen through noise: [Kalman].
//   - Against spikes: [Hampel], [ImpulseClip], [SigmaClip].
//   - Latches: [Schmitt], [Hold].
//
// Frequencies and periods count samples, so the filters suit a feed that ticks
// evenly. Give any other to operators.Resample first.
//
// Every filter ignores NaN: it gives NaN and leaves the state untouched. The
// recursive filters start from rest, as if zeros had come before, so their first
// outputs climb from 0. They never recover from an infinite sample, and nor does
// [Kalman]. In the formulas, a prime marks the previous sample.
package filter
