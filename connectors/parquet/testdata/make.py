"""Writes the fixtures beside this script. Needs pandas, pyarrow and polars."""
import datetime as dt
import os
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl

os.chdir(os.path.dirname(os.path.abspath(__file__)))
START = dt.datetime(2024, 3, 14, 9, 30)

# One table of 300 rows, which fixtures_test.go computes too.
rows = range(300)
table = {
    "time": [START + dt.timedelta(seconds=i // 2) for i in rows],
    "price": [None if i % 7 == 3 else 100 + i / 8 for i in rows],
    "size": [i % 5 - 2 for i in rows],
    "symbol": [["BTC", "ETH", "温度"][i % 3] for i in rows],
    "buy": [i % 3 == 1 for i in rows],
    "note": [None if i % 2 else f"n{i}" for i in rows],
}
frame = pd.DataFrame(table)
for unit in "s", "ms", "us", "ns":
    frame.astype({"time": f"datetime64[{unit}]"}).to_parquet(f"pandas_{unit}.parquet")
frame.to_parquet("pandas_groups.parquet", row_group_size=110, data_page_size=64, write_batch_size=25,
                 data_page_version="2.0", use_dictionary=False, compression="gzip", write_page_checksum=True)
frame.to_parquet("pandas_int96.parquet", use_deprecated_int96_timestamps=True)
zoned = frame.assign(time=frame.time.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))
zoned.astype({"symbol": "category"}).set_index("time").to_parquet("pandas_zoned_index.parquet", row_group_size=128)
frame.head(0).to_parquet("empty.parquet")

for unit in "ms", "ns":
    pl.DataFrame(table).cast({"time": pl.Datetime(unit)}).write_parquet(f"polars_{unit}.parquet")
pl.DataFrame(table).cast({"symbol": pl.Categorical}).write_parquet(
    "polars_groups.parquet", row_group_size=100, compression="lz4")

# Three rows of each type.
decimals = {
    "cents": [Decimal("-0.07"), None, Decimal("1234.56")],
    "wide": [Decimal("-12345678901234567890.123456789"), Decimal("-0.1"), Decimal("9007199.254740993")],
}
others = {
    "date": [dt.date(1969, 12, 31), dt.date(2024, 2, 29), dt.date(2024, 3, 1)],
    "epoch_ms": [-1, 1710408600123, 1710408600124],
    "nothing": [None, None, None],
    "list": [[1.0], [], [2.0, 3.0]],
    "null_time": [START, None, START],
    "far_time": [START, START, dt.datetime(9999, 12, 31)],
    "back": [5, 9, 7],
    "i8": np.array([-128, 0, 127], "int8"),
    "u32": np.array([0, 1, 2**32 - 1], "uint32"),
    "u64": np.array([0, 1, 2**64 - 1], "uint64"),
    "f32": np.array([0.5, np.inf, -2.25], "float32"),
}
pd.DataFrame(decimals | others).to_parquet("pandas_types.parquet")
pl.DataFrame(decimals | others).cast({"cents": pl.Decimal(6, 2)}).write_parquet("polars_types.parquet")
