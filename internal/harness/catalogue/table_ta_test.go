package catalogue

import (
	"github.com/braid/braid/window/ta"
)

var priceIndicators = group{"Indicators of one price", "These take a `float64`. n is the period, and a prime marks the previous value. Wilder is an EMA with the factor 1/n.", []entry{
	{
		name: "ta.EMA", formula: "EMA′ + 2/(n + 1) · (x − EMA′), from the mean of the first n",
		warmup: "period - 1", peers: peers{"", "ewm(adjust=False).mean()", "EMA"},
		subjects: periods(one, ta.EMA),
	},
	{
		name: "ta.WMA", formula: "Σi·x[i] / Σi, with i = 1 for the oldest",
		warmup: "period - 1", peers: peers{"WMA", "", "WMA"},
		subjects: periods(one, ta.WMA),
	},
	{
		name: "ta.DEMA", formula: "2·EMA − EMA(EMA)",
		warmup: "2*period - 2", peers: peers{"DEMA", "", "DEMA"},
		subjects: periods(one, ta.DEMA),
	},
	{
		name: "ta.TEMA", formula: "3·EMA − 3·EMA(EMA) + EMA(EMA(EMA))",
		warmup: "3*period - 3", peers: peers{"TEMA", "", "TEMA"},
		subjects: periods(one, ta.TEMA),
	},
	{
		name: "ta.TRIMA", formula: "mean over ⌊n/2⌋ + 1 of the mean over ⌈n/2⌉",
		warmup: "period - 1", peers: peers{"TRIMA", "", "TRIMA"},
		subjects: periods(one, ta.TRIMA),
	},
	{
		name: "ta.KAMA", formula: "KAMA′ + (2/31 + e·(2/3 − 2/31))² · (x − KAMA′), where e = |x − x[t−n]| / Σ|x − x′|",
		warmup: "period", peers: peers{"KAMA", "", "KAMA"},
		subjects: periods(one, ta.KAMA),
	},
	{
		name: "ta.RSI", formula: "100 · Wilder(max(x − x′, 0)) / Wilder(|x − x′|)",
		warmup: "period", peers: peers{"RollingRSI", "", "RSI"},
		subjects: periods(one, ta.RSI),
	},
	{
		name: "ta.TRIX", formula: "percentage change of EMA(EMA(EMA))",
		warmup: "3*period - 2", peers: peers{"TRIX", "", "TRIX"},
		subjects: periods(one, ta.TRIX),
	},
	{
		name: "ta.MACD", formula: "`Line` = EMA(fast) − EMA(slow); `Signal` = EMA(Line); `Histogram` = Line − Signal",
		warmup: "slow + signal - 2", peers: peers{"MACD", "", "MACD"},
		subjects: list(one(ta.MACD(5, 11, 4)), one(ta.MACD(1, 2, 1))),
	},
	{
		name: "ta.Bollinger", formula: "`Middle` = mean; `Upper` = mean + above·σ; `Lower` = mean − below·σ; σ divides by n",
		warmup: "period - 1", peers: peers{"BollingerBands", "", "BBANDS"},
		subjects: list(one(ta.Bollinger(7, 2, 1.5))),
	},
	{
		name: "ta.StochRSI", formula: "`K` = 100 · (RSI − lowest) / (highest − lowest); `D` = mean of K",
		warmup: "rsiPeriod + period + smoothD - 2", peers: peers{"StochRSI", "", "STOCHRSI"},
		subjects: list(one(ta.StochRSI(7, 5, 3))),
	},
}}

var barIndicators = group{"Indicators of bars", "These take an `event.Bar`, and the NaN column lists the fields that each reads: open, high, low, close, volume. p is the typical price, (high + low + close) / 3.", []entry{
	{
		name: "ta.TrueRange", formula: "max(high, close′) − min(low, close′)",
		warmup: "1", peers: peers{"TrueRange", "", "TRANGE"},
		subjects: list(candle("hlc", ta.TrueRange())),
	},
	{
		name: "ta.ATR", formula: "Wilder(TrueRange)",
		warmup: "period", peers: peers{"ATR", "", "ATR"},
		subjects: periods(reading("hlc"), ta.ATR),
	},
	{
		name: "ta.NATR", formula: "100 · ATR / close",
		warmup: "period", peers: peers{"NATR", "", "NATR"},
		subjects: periods(reading("hlc"), ta.NATR),
	},
	{
		name: "ta.Stochastic", formula: "`K` = mean of 100 · (close − lowest low) / (highest high − lowest low); `D` = mean of K",
		warmup: "period + smoothK + smoothD - 3", peers: peers{"Stoch", "", "STOCH"},
		subjects: list(candle("hlc", ta.Stochastic(7, 3, 4)), candle("hlc", ta.Stochastic(1, 1, 1))),
	},
	{
		name: "ta.WilliamsR", formula: "100 · (close − highest high) / (highest high − lowest low)",
		warmup: "period - 1", peers: peers{"WilliamsR", "", "WILLR"},
		subjects: periods(reading("hlc"), ta.WilliamsR),
	},
	{
		name: "ta.CCI", formula: "(p − mean p) / (0.015 · RollingMad of p)",
		warmup: "period - 1", cost: "O(log n)", peers: peers{"CCI", "", "CCI"},
		subjects: periods(reading("hlc"), ta.CCI),
	},
	{
		name: "ta.UltimateOscillator", formula: "100 · (4·b(short) + 2·b(medium) + b(long)) / 7, where b = Σ(close − min(low, close′)) / ΣTrueRange",
		warmup: "long", peers: peers{"UltimateOscillator", "", "ULTOSC"},
		subjects: list(candle("hlc", ta.UltimateOscillator(3, 7, 12))),
	},
	{
		name: "ta.PlusDI", formula: "100 · Wilder(+DM) / Wilder(TrueRange); +DM is high − high′ if that is above both 0 and low′ − low, else 0",
		warmup: "period", peers: peers{"PlusDI", "", "PLUS_DI"},
		subjects: periods(reading("hlc"), ta.PlusDI),
	},
	{
		name: "ta.MinusDI", formula: "100 · Wilder(−DM) / Wilder(TrueRange); −DM is low′ − low if that is above both 0 and high − high′, else 0",
		warmup: "period", peers: peers{"MinusDI", "", "MINUS_DI"},
		subjects: periods(reading("hlc"), ta.MinusDI),
	},
	{
		name: "ta.DX", formula: "100 · |PlusDI − MinusDI| / (PlusDI + MinusDI)",
		warmup: "period", peers: peers{"DX", "", "DX"},
		subjects: periods(reading("hl"), ta.DX),
	},
	{
		name: "ta.ADX", formula: "Wilder(DX)",
		warmup: "2*period - 1", peers: peers{"ADX", "", "ADX"},
		subjects: periods(reading("hl"), ta.ADX),
	},
	{
		name: "ta.ADXR", formula: "(ADX + ADX[t−(n−1)]) / 2",
		warmup: "3*period - 2", peers: peers{"ADXR", "", "ADXR"},
		subjects: periods(reading("hl"), ta.ADXR),
	},
	{
		name: "ta.Aroon", formula: "`Down`, `Up` = 100 · (n − bars since the lowest low, highest high) / n",
		warmup: "period", peers: peers{"", "", "AROON"},
		subjects: list(candle("hl", ta.Aroon(7)), candle("hl", ta.Aroon(1))),
	},
	{
		name: "ta.SAR", formula: "SAR′ + factor · (extreme − SAR′), turning when a bar touches it",
		warmup: "1", peers: peers{"", "", "SAR"},
		subjects: list(candle("hl", ta.SAR(0.02, 0.2))),
	},
	{
		name: "ta.OBV", formula: "OBV′ + sign(close − close′) · volume, from the first volume",
		warmup: "0", peers: peers{"OBV", "", "OBV"},
		subjects: list(candle("cv", ta.OBV())),
	},
	{
		name: "ta.AD", formula: "AD′ + volume · ((close − low) − (high − close)) / (high − low)",
		warmup: "0", peers: peers{"AD", "", "AD"},
		subjects: list(candle("hlcv", ta.AD())),
	},
	{
		name: "ta.ADOSC", formula: "EMA(AD, fast) − EMA(AD, slow), each from the first AD",
		warmup: "slow - 1", peers: peers{"ADOSC", "", "ADOSC"},
		subjects: list(candle("hlcv", ta.ADOSC(3, 10))),
	},
	{
		name: "ta.MFI", formula: "100 · Σ(p·volume where p > p′) / Σ(p·volume where p ≠ p′)",
		warmup: "period", peers: peers{"MFI", "", "MFI"},
		subjects: periods(reading("hlcv"), ta.MFI),
	},
	{
		name: "ta.BOP", formula: "(close − open) / (high − low)",
		warmup: "0", peers: peers{"BOP", "", "BOP"},
		subjects: list(candle("ohlc", ta.BOP())),
	},
}}
