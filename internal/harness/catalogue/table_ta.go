package catalogue

import (
	"github.com/braid/braid/window/ta"
)

var priceIndicators = group{"Indicators of one price", "These take a `float64`. n is the period, and a prime marks the previous value. Wilder is an EMA with the factor 1/n.", []entry{
	{
		name: "ta.EMA", formula: "EMA′ + 2/(n + 1) · (x − EMA′), from the mean of the first n",
		warmup: "period - 1", peers: peers{"", "ewm(adjust=False).mean()", "EMA"},
		subjects: periods(one, ta.EMA),
		race:     sized(one, ta.EMA, `talib.EMA(c, n)`),
	},
	{
		name: "ta.WMA", formula: "Σi·x[i] / Σi, with i = 1 for the oldest",
		warmup: "period - 1", peers: peers{"WMA", "", "WMA"},
		subjects: periods(one, ta.WMA),
		race:     sized(one, ta.WMA, `talib.WMA(c, n)`).within(1e-6),
	},
	{
		name: "ta.DEMA", formula: "2·EMA − EMA(EMA)",
		warmup: "2*period - 2", peers: peers{"DEMA", "", "DEMA"},
		subjects: periods(one, ta.DEMA),
		race:     sized(one, ta.DEMA, `talib.DEMA(c, n)`),
	},
	{
		name: "ta.TEMA", formula: "3·EMA − 3·EMA(EMA) + EMA(EMA(EMA))",
		warmup: "3*period - 3", peers: peers{"TEMA", "", "TEMA"},
		subjects: periods(one, ta.TEMA),
		race:     sized(one, ta.TEMA, `talib.TEMA(c, n)`),
	},
	{
		name: "ta.TRIMA", formula: "mean over ⌊n/2⌋ + 1 of the mean over ⌈n/2⌉",
		warmup: "period - 1", peers: peers{"TRIMA", "", "TRIMA"},
		subjects: periods(one, ta.TRIMA),
		race:     sized(one, ta.TRIMA, `talib.TRIMA(c, n)`).within(1e-6),
	},
	{
		name: "ta.KAMA", formula: "KAMA′ + (2/31 + e·(2/3 − 2/31))² · (x − KAMA′), where e = |x − x[t−n]| / Σ|x − x′|",
		warmup: "period", peers: peers{"KAMA", "", "KAMA"},
		subjects: periods(one, ta.KAMA),
		race:     sized(one, ta.KAMA, `talib.KAMA(c, n)`),
	},
	{
		name: "ta.RSI", formula: "100 · Wilder(max(x − x′, 0)) / Wilder(|x − x′|)",
		warmup: "period", peers: peers{"RollingRSI", "", "RSI"},
		subjects: periods(one, ta.RSI),
		race:     sized(one, ta.RSI, `talib.RSI(c, n)`),
	},
	{
		name: "ta.TRIX", formula: "percentage change of EMA(EMA(EMA))",
		warmup: "3*period - 2", peers: peers{"TRIX", "", "TRIX"},
		subjects: periods(one, ta.TRIX),
		race:     sized(one, ta.TRIX, `talib.TRIX(c, n)`),
	},
	{
		name: "ta.MACD", formula: "`Line` = EMA(fast) − EMA(slow); `Signal` = EMA(Line); `Histogram` = Line − Signal",
		warmup: "slow + signal - 2", peers: peers{"MACD", "", "MACD"},
		subjects: list(one(ta.MACD(5, 11, 4)), one(ta.MACD(1, 2, 1))),
		race: race{
			at:     func(n int) subject { return one(ta.MACD(n, 2*n, 9)) },
			rivals: []string{`talib.MACD(c, n, 2 * n, 9)`},
		},
	},
	{
		name: "ta.Bollinger", formula: "`Middle` = mean; `Upper` = mean + above·σ; `Lower` = mean − below·σ; σ divides by n",
		warmup: "period - 1", peers: peers{"BollingerBands", "", "BBANDS"},
		subjects: list(one(ta.Bollinger(7, 2, 1.5))),
		race: race{
			at:     func(n int) subject { return one(ta.Bollinger(n, 2, 2)) },
			rivals: []string{`talib.BBANDS(c, n, 2, 2)`}, tolerance: 1e-6,
		},
	},
	{
		name: "ta.StochRSI", formula: "`K` = 100 · (RSI − lowest) / (highest − lowest); `D` = mean of K",
		warmup: "rsiPeriod + period + smoothD - 2", peers: peers{"StochRSI", "", "STOCHRSI"},
		subjects: list(one(ta.StochRSI(7, 5, 3))),
		race: race{
			at:     func(n int) subject { return one(ta.StochRSI(n, n, 3)) },
			rivals: []string{`talib.STOCHRSI(c, n, n, 3)`}, tolerance: 1e-7,
		},
	},
}}

var barIndicators = group{"Indicators of bars", "These take an `event.Bar`, and the NaN column lists the fields that each reads: open, high, low, close, volume. p is the typical price, (high + low + close) / 3.", []entry{
	{
		name: "ta.TrueRange", formula: "max(high, close′) − min(low, close′)",
		warmup: "1", peers: peers{"TrueRange", "", "TRANGE"},
		subjects: list(candle("hlc", ta.TrueRange())),
		race:     sizeless(candle("hlc", ta.TrueRange()), `talib.TRANGE(h, l, c)`),
	},
	{
		name: "ta.ATR", formula: "Wilder(TrueRange)",
		warmup: "period", peers: peers{"ATR", "", "ATR"},
		subjects: periods(reading("hlc"), ta.ATR),
		race:     sized(reading("hlc"), ta.ATR, `talib.ATR(h, l, c, n)`),
	},
	{
		name: "ta.NATR", formula: "100 · ATR / close",
		warmup: "period", peers: peers{"NATR", "", "NATR"},
		subjects: periods(reading("hlc"), ta.NATR),
		race:     sized(reading("hlc"), ta.NATR, `talib.NATR(h, l, c, n)`),
	},
	{
		name: "ta.Stochastic", formula: "`K` = mean of 100 · (close − lowest low) / (highest high − lowest low); `D` = mean of K",
		warmup: "period + smoothK + smoothD - 3", peers: peers{"Stoch", "", "STOCH"},
		subjects: list(candle("hlc", ta.Stochastic(7, 3, 4)), candle("hlc", ta.Stochastic(1, 1, 1))),
		race: race{
			at:     func(n int) subject { return candle("hlc", ta.Stochastic(n, 3, 3)) },
			rivals: []string{`talib.STOCH(h, l, c, n, 3, 0, 3, 0)`},
		},
	},
	{
		name: "ta.WilliamsR", formula: "100 · (close − highest high) / (highest high − lowest low)",
		warmup: "period - 1", peers: peers{"WilliamsR", "", "WILLR"},
		subjects: periods(reading("hlc"), ta.WilliamsR),
		race:     sized(reading("hlc"), ta.WilliamsR, `talib.WILLR(h, l, c, n)`),
	},
	{
		name: "ta.CCI", formula: "(p − mean p) / (0.015 · RollingMad of p)",
		warmup: "period - 1", cost: "O(log n)", peers: peers{"CCI", "", "CCI"},
		subjects: periods(reading("hlc"), ta.CCI),
		race:     sized(reading("hlc"), ta.CCI, `talib.CCI(h, l, c, n)`).within(1e-7),
	},
	{
		name: "ta.UltimateOscillator", formula: "100 · (4·b(short) + 2·b(medium) + b(long)) / 7, where b = Σ(close − min(low, close′)) / ΣTrueRange",
		warmup: "long", peers: peers{"UltimateOscillator", "", "ULTOSC"},
		subjects: list(candle("hlc", ta.UltimateOscillator(3, 7, 12))),
		race: race{
			at:     func(n int) subject { return candle("hlc", ta.UltimateOscillator(n/2, n, 2*n)) },
			rivals: []string{`talib.ULTOSC(h, l, c, n // 2, n, 2 * n)`},
		},
	},
	{
		name: "ta.PlusDI", formula: "100 · Wilder(+DM) / Wilder(TrueRange); +DM is high − high′ if that is above both 0 and low′ − low, else 0",
		warmup: "period", peers: peers{"PlusDI", "", "PLUS_DI"},
		subjects: periods(reading("hlc"), ta.PlusDI),
		race:     sized(reading("hlc"), ta.PlusDI, `talib.PLUS_DI(h, l, c, n)`),
	},
	{
		name: "ta.MinusDI", formula: "100 · Wilder(−DM) / Wilder(TrueRange); −DM is low′ − low if that is above both 0 and high − high′, else 0",
		warmup: "period", peers: peers{"MinusDI", "", "MINUS_DI"},
		subjects: periods(reading("hlc"), ta.MinusDI),
		race:     sized(reading("hlc"), ta.MinusDI, `talib.MINUS_DI(h, l, c, n)`),
	},
	{
		name: "ta.DX", formula: "100 · |PlusDI − MinusDI| / (PlusDI + MinusDI)",
		warmup: "period", peers: peers{"DX", "", "DX"},
		subjects: periods(reading("hl"), ta.DX),
		race:     sized(reading("hlc"), ta.DX, `talib.DX(h, l, c, n)`),
	},
	{
		name: "ta.ADX", formula: "Wilder(DX)",
		warmup: "2*period - 1", peers: peers{"ADX", "", "ADX"},
		subjects: periods(reading("hl"), ta.ADX),
		race:     sized(reading("hlc"), ta.ADX, `talib.ADX(h, l, c, n)`),
	},
	{
		name: "ta.ADXR", formula: "(ADX + ADX[t−(n−1)]) / 2",
		warmup: "3*period - 2", peers: peers{"ADXR", "", "ADXR"},
		subjects: periods(reading("hl"), ta.ADXR),
		race:     sized(reading("hlc"), ta.ADXR, `talib.ADXR(h, l, c, n)`),
	},
	{
		name: "ta.Aroon", formula: "`Down`, `Up` = 100 · (n − bars since the lowest low, highest high) / n",
		warmup: "period", peers: peers{"", "", "AROON"},
		subjects: list(candle("hl", ta.Aroon(7)), candle("hl", ta.Aroon(1))),
		race: race{
			at:     func(n int) subject { return candle("hl", ta.Aroon(n)) },
			rivals: []string{`talib.AROON(h, l, n)`},
		},
	},
	{
		name: "ta.SAR", formula: "SAR′ + factor · (extreme − SAR′), turning when a bar touches it",
		warmup: "1", peers: peers{"", "", "SAR"},
		subjects: list(candle("hl", ta.SAR(0.02, 0.2))),
		race:     sizeless(candle("hl", ta.SAR(0.02, 0.2)), `talib.SAR(h, l, 0.02, 0.2)`),
	},
	{
		name: "ta.OBV", formula: "OBV′ + sign(close − close′) · volume, from the first volume",
		warmup: "0", peers: peers{"OBV", "", "OBV"},
		subjects: list(candle("cv", ta.OBV())),
		race:     sizeless(candle("cv", ta.OBV()), `talib.OBV(c, v)`),
	},
	{
		name: "ta.AD", formula: "AD′ + volume · ((close − low) − (high − close)) / (high − low)",
		warmup: "0", peers: peers{"AD", "", "AD"},
		subjects: list(candle("hlcv", ta.AD())),
		race:     sizeless(candle("hlcv", ta.AD()), `talib.AD(h, l, c, v)`),
	},
	{
		name: "ta.ADOSC", formula: "EMA(AD, fast) − EMA(AD, slow), each from the first AD",
		warmup: "slow - 1", peers: peers{"ADOSC", "", "ADOSC"},
		subjects: list(candle("hlcv", ta.ADOSC(3, 10))),
		race: race{
			at:     func(n int) subject { return candle("hlcv", ta.ADOSC(n/4, n)) },
			rivals: []string{`talib.ADOSC(h, l, c, v, n // 4, n)`},
		},
	},
	{
		name: "ta.MFI", formula: "100 · Σ(p·volume where p > p′) / Σ(p·volume where p ≠ p′)",
		warmup: "period", peers: peers{"MFI", "", "MFI"},
		subjects: periods(reading("hlcv"), ta.MFI),
		race:     sized(reading("hlcv"), ta.MFI, `talib.MFI(h, l, c, v, n)`).within(1e-6),
	},
	{
		name: "ta.BOP", formula: "(close − open) / (high − low)",
		warmup: "0", peers: peers{"BOP", "", "BOP"},
		subjects: list(candle("ohlc", ta.BOP())),
		race:     sizeless(candle("ohlc", ta.BOP()), `talib.BOP(o, h, l, c)`),
	},
}}
