"""Prints talib.json: made-up bars with ties and flat stretches, and TA-Lib's outputs.

    python generate.py [BARS [SEED]] > talib.json
"""
import json
import sys

import numpy as np
from talib import abstract

n = int(sys.argv[1]) if len(sys.argv) > 1 else 110
rng = np.random.default_rng(int(sys.argv[2]) if len(sys.argv) > 2 else 1)

# Prices are multiples of 3/4, so that sums and typical prices are exact and
# TA-Lib's running totals carry no noise into the flat stretches.
moving = np.arange(n) % 50 >= 9
close = 3000 + 0.75 * np.cumsum(rng.integers(-6, 7, n) * moving)
opening = np.r_[close[0], close[:-1]] + 0.75 * rng.integers(-1, 2, n) * moving
bars = {
    "open": opening,
    "high": np.maximum(opening, close) + 0.75 * rng.integers(0, 3, n) * moving,
    "low": np.minimum(opening, close) - 0.75 * rng.integers(0, 3, n) * moving,
    "close": close,
    "volume": 1.0 * rng.integers(0, 9, n),
}

calls = [(name, name, {}) for name in ("OBV", "AD", "BOP")] + [("TrueRange", "TRANGE", {})]
renamed = {"WilliamsR": "WILLR", "PlusDI": "PLUS_DI", "MinusDI": "MINUS_DI", "Aroon": "AROON"}
for name in "EMA WMA DEMA TEMA TRIMA KAMA RSI TRIX WilliamsR CCI ATR NATR ADX ADXR DX PlusDI MinusDI Aroon MFI".split():
    calls += [(name, renamed.get(name, name), dict(timeperiod=p)) for p in (2, 7)]
calls += [
    ("ATR", "ATR", dict(timeperiod=1)),
    ("MACD", "MACD", dict(fastperiod=3, slowperiod=8, signalperiod=4)),
    ("Bollinger", "BBANDS", dict(timeperiod=4, nbdevup=1.5, nbdevdn=2.5)),
    ("Stochastic", "STOCH", dict(fastk_period=5, slowk_period=3, slowd_period=2)),
    ("Stochastic", "STOCH", dict(fastk_period=3, slowk_period=1, slowd_period=3)),
    ("StochRSI", "STOCHRSI", dict(timeperiod=6, fastk_period=4, fastd_period=2)),
    ("UltimateOscillator", "ULTOSC", dict(timeperiod1=2, timeperiod2=5, timeperiod3=11)),
    ("ADOSC", "ADOSC", dict(fastperiod=2, slowperiod=7)),
    ("SAR", "SAR", dict(acceleration=0.02, maximum=0.2)),
    ("SAR", "SAR", dict(acceleration=0.15, maximum=0.4)),
]

lines = []
for name, theirs, params in calls:
    rows = np.atleast_2d(abstract.Function(theirs)(bars, **params)).T
    want = [[None if np.isnan(x) else float(f"{x:.12g}") for x in row] for row in rows]
    lines.append(f'"{name}({", ".join(map(str, params.values()))})":' + json.dumps(want, separators=",:"))
table = [dict(zip(bars, row)) for row in zip(*bars.values())]
print('{"bars":' + json.dumps(table, separators=",:") + ',\n"want":{\n' + ",\n".join(lines) + "\n}}")
