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
// The recursive filters start as if their first sample had always been the input,
// so a constant gives its steady output from the start. With the option
// window.ZeroPad they start from rest, as if zeros had come before. They and
// [Kalman] remember every sample, so after an infinite one they give no finite
// number again.
//
// Every filter ignores NaN: it gives NaN and leaves the state untouched. In the
// formulas, a prime marks the previous sample.
package filter
