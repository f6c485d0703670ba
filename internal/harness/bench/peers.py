"""The peers' side of the comparison.

Reads a command a line. "run JOB" does the job and prints its seconds.
"save JOB" writes the rows of its last result to answer.bin, as float64.
"""

import glob
import os
import sys
import time

import bottleneck as bn
import numpy as np
import polars as pl
import talib

os.chdir(sys.argv[1])
WINDOW, BAR = int(sys.argv[2]), int(sys.argv[3])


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


def ohlc():
    p = pl.col("price")
    bars = one.lazy().group_by_dynamic("time", every=f"{BAR}i", label="right")
    return bars.agg(open=p.first(), high=p.max(), low=p.min(), close=p.last()).collect()


def csv():
    result = collect(correlate(pl.scan_csv("two0.csv"), pl.scan_csv("two1.csv")))
    result.write_csv("polars.csv")
    return result


JOBS = {
    "main": lambda: collect(correlate(*two)),
    "combine": lambda: collect(align(*two)),
    "merge2": lambda: collect(two_tagged[0].lazy().merge_sorted(two_tagged[1].lazy(), "time")),
    "merge64": lambda: pl.concat(many_tagged).sort("time", maintain_order=True),
    "ohlc": ohlc,
    "csv": csv,
    "minmax": lambda: talib.MINMAX(x, WINDOW),
    "corr": lambda: talib.CORREL(x, y, WINDOW),
    "mean": lambda: bn.move_mean(x, WINDOW),
    "std": lambda: bn.move_std(x, WINDOW, ddof=1),
    "median": lambda: bn.move_median(x, WINDOW),
}

print(f"polars {pl.__version__}, bottleneck {bn.__version__}, TA-Lib {talib.__version__}", flush=True)
result = None
for line in sys.stdin:
    command, job = line.split()
    if command == "run":
        result = None
        start = time.perf_counter()
        result = JOBS[job]()
        print(time.perf_counter() - start, flush=True)
        continue
    if isinstance(result, pl.DataFrame):
        result = result.cast(pl.Float64).to_numpy()
    elif isinstance(result, tuple):
        result = np.column_stack(result)
    np.ascontiguousarray(result, "<f8").tofile("answer.bin")
    print("saved", flush=True)
