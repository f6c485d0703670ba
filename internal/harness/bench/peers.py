"""The peers' side of the comparison.

Reads a JSON request a line, and answers with the seconds it took or an error.
"run" is an expression to evaluate. "save" is one that is made from its result r,
and whose rows go to answer.bin as float64, from the row "from" on.

peers_screamer.py and peers_csp.py are appended to this file, and then serve is called.
"""

import functools
import glob
import importlib.metadata
import json
import os
import sys
import time

import bottleneck as bn
import numpy as np
import polars as pl
import talib

os.chdir(sys.argv[1])
WINDOW, BAR, KEYS = map(int, sys.argv[2:])


def feeds(name):
    for i in range(len(glob.glob(name + "*.bin"))):
        index, values = np.fromfile(f"{name}{i}.bin", "<i8").reshape(2, -1)
        frame = pl.DataFrame({"time": index, "price": values.view("<f8")})
        yield frame.set_sorted("time")


def tagged(frames):
    return [f.select("time", pl.lit(i, pl.Int64).alias("source"), "price").rechunk() for i, f in enumerate(frames)]


one, other = feeds("one")
two = list(feeds("two"))
two_tagged, many_tagged = tagged(two), tagged(feeds("many"))
x, y = one["price"].to_numpy().copy(), other["price"].to_numpy().copy()
o, h, l, c, v = (column.copy() for column in np.fromfile("bars.bin", "<f8").reshape(-1, 5).T)
growth, gappy = c / o, np.where(v < 0.55, np.nan, c)
bars = pl.DataFrame(dict(o=o, h=h, l=l, c=c, v=v, growth=growth)).with_columns(gappy=pl.Series(gappy, nan_to_null=True))
both = one.with_columns(other=other["price"], gappy=pl.Series(gappy))


def with_keys(frame):
    """Gives the rows the keys that readings() gives them in Go."""
    number = pl.int_range(pl.len(), dtype=pl.Int64) * 2654435761 % KEYS
    return frame.with_columns(key="sensor-" + number.cast(pl.String)).rechunk()


keyed = functools.cache(lambda: with_keys(one))
two_keyed = functools.cache(lambda: [with_keys(f) for f in two])
key_number = pl.col("key").str.strip_prefix("sensor-").cast(pl.Int64)
price = pl.col("price")
candle = dict(open=price.first(), high=price.max(), low=price.min(), close=price.last())


def collect(query):
    """For the joins, this engine is faster than the default one or eager calls."""
    return query.collect(engine="streaming")


def align(a, b):
    none, t = pl.lit(None, pl.Float64), pl.col("time")
    return (
        a.lazy()
        .select(t, a="price", b=none)
        .merge_sorted(b.lazy().select(t, a=none, b="price"), "time")
        .with_columns(pl.col("a", "b").forward_fill())
        .filter(t.ne_missing(t.shift(-1)) & pl.col("a").is_not_null() & pl.col("b").is_not_null())
    )


def correlate(a, b):
    return align(a, b).select("time", value=pl.rolling_corr("a", "b", window_size=WINDOW))


def ohlc(frame, every, **how):
    return frame.lazy().group_by_dynamic("time", every=f"{every}i", label="right", **how).agg(**candle).collect()


def sliding_mean(frame, steps, step):
    """Means from the sums of each step, which is faster than overlapping groups. Every key has an event in every step."""
    time = pl.col("time")
    panes = frame.lazy().group_by("key", time=(time // step + 1) * step).agg(total=price.sum(), n=pl.len()).sort("time")
    total, n = (pl.col(name).rolling_sum(steps, min_samples=1) for name in ("total", "n"))
    return panes.select("time", "key", value=(total / n).over("key")).filter(time <= frame["time"][-1]).collect()


def session_mean(frame, gap):
    time = pl.col("time")
    session = (time.diff() >= gap).fill_null(False).cum_sum().over("key")
    return frame.lazy().group_by("key", session=session).agg(time=time.last() + gap, value=price.mean()).collect()


def csv():
    result = collect(correlate(pl.scan_csv("two0.csv"), pl.scan_csv("two1.csv")))
    result.write_csv("polars.csv")
    return result


def rows(result):
    if isinstance(result, (pl.DataFrame, pl.Series)):
        return result.cast(pl.Float64).to_numpy()
    return np.column_stack(result) if isinstance(result, tuple) else result


def serve():
    installed = {d.name.lower(): d.version for d in importlib.metadata.distributions()}
    names = "polars", "bottleneck", "TA-Lib", "screamer", "csp"
    print(", ".join(f"{name} {installed.get(name.lower(), 'absent')}" for name in names), flush=True)
    for line in sys.stdin:
        try:
            print(answer(json.loads(line)), flush=True)
        except Exception as error:
            print(" ".join(repr(error).split()), flush=True)


def answer(request):
    global n, r
    n = request["n"]
    code = compile(request.get("run") or request["save"], "request", "eval")
    for module in {"screamer", "csp"}.intersection(code.co_names):
        prepare(module)
    if "run" in request:
        r = None
    start = time.perf_counter()
    r = eval(code, globals())
    seconds = time.perf_counter() - start
    if "save" in request:
        np.ascontiguousarray(rows(r)[request["from"] :], "<f8").tofile("answer.bin")
    return seconds


@functools.cache
def prepare(module):
    """Imports a peer that only some rows need, and makes its inputs, before any clock starts."""
    globals()[module] = importlib.import_module(module)
    globals().update(globals()[module + "_inputs"]())
