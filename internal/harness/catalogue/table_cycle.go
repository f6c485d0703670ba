package catalogue

import (
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/ta"
)

var morePriceIndicators = group{"Fast averages and oscillators", "These take a `float64` too.", []entry{
	{
		name: "ta.T3", formula: "GD(GD(GD(x))), where GD = (1 + factor)·EMA − factor·EMA(EMA)",
		warmup: "6*period - 6", peers: peers{"", "", "T3"},
		subjects: list(one(t3(7)), one(t3(1)), one(ta.T3(3, 0))),
		race:     sized(one, t3, `talib.T3(c, n, 0.7)`),
	},
	{
		name: "ta.HullMA", formula: "WMA(2·WMA(⌊n/2⌋) − WMA(n), ⌊√n⌋)",
		warmup: inheritedWarmup + "period + ⌊√period⌋ − 2", peers: peers{"HullMA", "", ""},
		subjects: periods(one, ta.HullMA),
		race:     unrivalled,
	},
	{
		name: "ta.PPO", formula: "100 · (EMA(fast) − EMA(slow)) / EMA(slow)",
		warmup: "slow - 1", peers: peers{"", "", "PPO"},
		subjects: periods(one, ppo),
		race:     sized(one, ppo, `talib.PPO(c, n // 2, n, 1)`),
	},
	{
		name: "ta.CMO", formula: "100 · Wilder(x − x′) / Wilder(|x − x′|)",
		warmup: "period", peers: peers{"", "", "CMO"},
		subjects: periods(one, ta.CMO),
		race:     sized(one, ta.CMO, `talib.CMO(c, n)`),
	},
}}

var channels = group{"Channels and movement", "These take an `event.Bar` too.", []entry{
	{
		name: "ta.PlusDM", formula: "n · Wilder(+DM)",
		warmup: "period - 1", peers: peers{"PlusDM", "", "PLUS_DM"},
		subjects: periods(reading("hl"), ta.PlusDM),
		race:     sized(reading("hl"), ta.PlusDM, `talib.PLUS_DM(h, l, n)`),
	},
	{
		name: "ta.MinusDM", formula: "n · Wilder(−DM)",
		warmup: "period - 1", peers: peers{"MinusDM", "", "MINUS_DM"},
		subjects: periods(reading("hl"), ta.MinusDM),
		race:     sized(reading("hl"), ta.MinusDM, `talib.MINUS_DM(h, l, n)`),
	},
	{
		name: "ta.Donchian", formula: "`Lower` = lowest low; `Upper` = highest high; `Middle` is halfway",
		warmup: "period - 1", peers: peers{"DonchianChannels", "", ""},
		subjects: list(candle("hl", ta.Donchian(7)), candle("hl", ta.Donchian(1)), candle("hl", ta.Donchian(20))),
		race:     unrivalled,
	},
	{
		name: "ta.Keltner", formula: "`Middle` = EMA(close); `Lower`, `Upper` = Middle ∓ width·ATR",
		warmup: "period", peers: peers{"KeltnerChannels", "", ""},
		subjects: list(candle("hlc", ta.Keltner(7, 2)), candle("hlc", ta.Keltner(1, 0))),
		race:     unrivalled,
	},
}}

var cycles = group{"Cycles", "These take a `float64`, and find the strongest cycle in it by Ehlers' Hilbert transform. A cycle is from about 6 to 50 samples long, which bounds the cost.", []entry{
	{
		name: "ta.HilbertPeriod", formula: "the cycle's length in samples",
		warmup: "32", peers: peers{"DominantCycle", "", "HT_DCPERIOD"},
		subjects: list(one(ta.HilbertPeriod())),
		race:     sizeless(one(ta.HilbertPeriod()), `talib.HT_DCPERIOD(c)`).within(1e-5),
	},
	{
		name: "ta.HilbertPhasor", formula: "`InPhase` is the price without its trend; `Quadrature` is that a quarter of a cycle on",
		warmup: "32", peers: peers{"HilbertPhasor", "", "HT_PHASOR"},
		subjects: list(one(ta.HilbertPhasor())),
		race:     sizeless(one(ta.HilbertPhasor()), `talib.HT_PHASOR(c)`).within(1e-5),
	},
	{
		name: "ta.HilbertPhase", formula: "how far the cycle has come, in degrees from −45 to 315",
		warmup: "63", peers: peers{"", "", "HT_DCPHASE"},
		subjects: list(one(ta.HilbertPhase())),
		race:     sizeless(one(ta.HilbertPhase()), `talib.HT_DCPHASE(c)`).within(1e-4),
	},
	{
		name: "ta.HilbertSine", formula: "`Sine` = sin(phase); `Lead` = sin(phase + 45°)",
		warmup: "63", peers: peers{"CycleSine", "", "HT_SINE"},
		subjects: list(one(ta.HilbertSine())),
		race:     sizeless(one(ta.HilbertSine()), `talib.HT_SINE(c)`).within(1e-5),
	},
	{
		name: "ta.HilbertTrendline", formula: "WMA(4) of the mean over one cycle",
		warmup: "63", peers: peers{"InstantaneousTrendline", "", "HT_TRENDLINE"},
		subjects: list(one(ta.HilbertTrendline())),
		race:     sizeless(one(ta.HilbertTrendline()), `talib.HT_TRENDLINE(c)`),
	},
	{
		name: "ta.HilbertTrendMode", formula: "1 while the price trends, and 0 while it cycles",
		warmup: "63", peers: peers{"TrendMode", "", "HT_TRENDMODE"},
		subjects: list(one(ta.HilbertTrendMode())),
		race:     sizeless(one(ta.HilbertTrendMode()), `talib.HT_TRENDMODE(c) => r.astype(float)`),
	},
	{
		name: "ta.MAMA", formula: "`MAMA` is an EMA whose factor is fast / (degrees turned), from slow to fast; `FAMA` follows it at half that",
		warmup: "32", peers: peers{"MAMA", "", "MAMA"},
		subjects: list(one(ta.MAMA(0.5, 0.05))),
		race:     sizeless(one(ta.MAMA(0.5, 0.05)), `talib.MAMA(c, 0.5, 0.05)`).within(1e-7),
	},
}}

func t3(period int) window.Func[float64, float64] { return ta.T3(period, 0.7) }
func ppo(slow int) window.Func[float64, float64]  { return ta.PPO(slow/2, slow) }
