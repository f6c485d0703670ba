package catalogue

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/filter"
)

var linearFilters = group{"Smoothing", "The first four are recursive. They start at the steady state of their first sample, or from rest with `window.ZeroPad()`.", []entry{
	{
		name: "filter.Butterworth", formula: "scipy's `sosfilt(butter(order, cutoff, band))` from `sosfilt_zi`, for `LowPass`, `HighPass`, `BandPass` or `BandStop`",
		warmup: "0", cost: "O(order)", peers: peers{"Butter ButterHighpass ButterBandpass ButterBandstop", "", ""},
		subjects: list(
			one(filter.Butterworth(3, filter.LowPass(0.1))), one(filter.Butterworth(12, filter.HighPass(0.3))),
			one(filter.Butterworth(3, filter.BandPass(0.1, 0.4))), one(filter.Butterworth(2, filter.BandStop(0.2, 0.3))),
			one(filter.Butterworth(3, filter.LowPass(0.1), window.ZeroPad())),
		),
		race: unrivalled,
	},
	{
		name: "filter.SuperSmoother", formula: "(1 − 2r·cos θ + r²)·(x + x′)/2 + 2r·cos θ·y′ − r²·y″, where θ = √2·π/period and r = e^−θ",
		warmup: "0", peers: peers{"SuperSmoother", "", ""},
		subjects: list(one(filter.SuperSmoother(10))),
		race:     unrivalled,
	},
	{
		name: "filter.Decycler", formula: "α·(x + x′)/2 + (1 − α)·y′, where α = (cos ω + sin ω − 1)/cos ω and ω = 2π/period",
		warmup: "0", peers: peers{"Decycler", "", ""},
		subjects: list(one(filter.Decycler(30)), one(filter.Decycler(4))),
		race:     unrivalled,
	},
	{
		name: "filter.Roofing", formula: "SuperSmoother(low) of (1 − α/2)²·(x − 2x′ + x″) + 2(1 − α)·y′ − (1 − α)²·y″, with α at 0.707·2π/high",
		warmup: "0", peers: peers{"RoofingFilter", "", ""},
		subjects: list(one(filter.Roofing(40, 10))),
		race:     unrivalled,
	},
	{
		name: "filter.FIR", formula: "Σ taps[k]·x[t−k]",
		warmup: inheritedWarmup + "len(taps) − 1", cost: "O(taps)", peers: peers{"MovingAverage", "", ""},
		subjects: append(periods(one, ramp), one(ramp(1))),
		race:     unrivalled,
	},
	{
		name: "filter.FracDiff", formula: "FIR with w[0] = 1 and w[k] = −w[k−1]·(d − k + 1)/k",
		warmup: "taps - 1", cost: "O(taps)", peers: peers{"FracDiff", "", ""},
		subjects: list(one(filter.FracDiff(0.4, 20))),
		race:     unrivalled,
	},
	{
		name: "filter.Kalman", formula: "y′ + gain·(x − y′), for a random walk seen in noise, from the first x",
		warmup: "0", peers: peers{"KalmanFilter", "", ""},
		subjects: list(one(filter.Kalman(0.1, 2)), one(filter.Kalman(0, 1)), one(filter.Kalman(1, 0))),
		race:     unrivalled,
	},
}}

var despikers = group{"Spikes and latches", "The first three take a size and options, and their windows hold the samples as they came. A spike is further than sigmas·1.4826·MedianAD from the median, so on a flat signal it is whatever differs.", []entry{
	{
		name: "filter.Hampel", formula: "the median if x is a spike, else x",
		warmup: "size - 1", cost: "O(log² n)", peers: peers{"Hampel", "", ""},
		subjects: rolling(one, given(1.0, filter.Hampel[int]), given(1.0, filter.Hampel[event.Index])),
		race:     unrivalled,
	},
	{
		name: "filter.ImpulseClip", formula: "the median if x − x′ is a spike among the last n steps, else x",
		warmup: "size", cost: "O(log² n)", peers: peers{"ImpulseClip", "", ""},
		subjects: unpadded(one, given(1.0, filter.ImpulseClip[int]), given(1.0, filter.ImpulseClip[event.Index])),
		race:     unrivalled,
	},
	{
		name: "filter.SigmaClip", formula: "x, clipped to mean ± sigmas·std of the n samples before it",
		warmup: "size", peers: peers{"RollingSigmaClip", "", ""},
		subjects: unpadded(one, given(1.0, filter.SigmaClip[int]), given(1.0, filter.SigmaClip[event.Index])),
		race:     unrivalled,
	},
	{
		name: "filter.Schmitt", formula: "1 after x > upper, 0 after x < lower, and 0 at first",
		warmup: "0", peers: peers{"SchmittTrigger", "", ""},
		subjects: list(returns(filter.Schmitt(-0.0005, 0.001))),
		race:     unrivalled,
	},
	{
		name: "filter.Cusum", formula: "of steps: 1 or −1 when the rise or the fall since its last mark passes the threshold, else 0",
		warmup: "0", peers: peers{"CusumFilter", "", ""},
		subjects: list(returns(filter.Cusum(0.002, 1e-4))),
		race:     unrivalled,
	},
	{
		name: "filter.Fade", formula: "of a z-score: −1 from x ≥ entry until x ≤ exit or x ≥ stop; 1 likewise below 0",
		warmup: "0", peers: peers{"BandSignal", "", ""},
		subjects: list(picking("v", centred, filter.Fade(0.3, 0.1, 0.45))),
		race:     unrivalled,
	},
	{
		name: "filter.Hold", formula: "the latest of the last n samples that is not 0, else 0",
		warmup: "0", peers: peers{"Hold", "", ""},
		subjects: list(picking("v", func(b event.Bar) float64 { return math.Trunc(b.Volume * 0.75) }, filter.Hold(3))),
		race:     unrivalled,
	},
}}

// ramp is a FIR of n different taps.
func ramp(n int) window.Func[float64, float64] {
	taps := make([]float64, n)
	for k := range taps {
		taps[k] = float64(n-k) / 8
	}
	return filter.FIR(taps)
}
