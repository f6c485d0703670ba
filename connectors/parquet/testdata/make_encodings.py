"""Writes the fixtures of encodings_test.go. Needs pyarrow and duckdb."""
import datetime as dt
import os
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

os.chdir(os.path.dirname(os.path.abspath(__file__)))


def signed(n, bits):
    return (n + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


# One table of 700 rows, which encodings_test.go computes too. The integers
# jump across their whole range.
rows = range(700)
table = pa.table({
    "wide": pa.array([signed(i * i * 0x9E3779B97F4A7C15, 64) >> (i // 100 * 3) for i in rows], pa.int64()),
    "narrow": pa.array([None if i % 11 == 0 else signed(i * i * 0x9E3779B9, 32) for i in rows], pa.int32()),
    "price": [None if 300 <= i < 600 else i / 8 for i in rows],
    "cents": pa.array([Decimal(i - 350) / 4 for i in rows], pa.decimal128(20, 2)),
    "path": [None if i % 5 == 4 else f"/a/{i // 50}/" + "x" * (i % 7) for i in rows],
    "flag": [None if i % 13 == 0 else i % 3 == 0 or i > 500 for i in rows],
})
small_pages = dict(data_page_size=1, write_batch_size=300, row_group_size=650)
pq.write_table(table, "arrow_delta.parquet", use_dictionary=False, data_page_version="2.0", compression="zstd", **small_pages,
               column_encoding=dict(wide="DELTA_BINARY_PACKED", narrow="DELTA_BINARY_PACKED", price="BYTE_STREAM_SPLIT",
                                    cents="DELTA_BYTE_ARRAY", path="DELTA_BYTE_ARRAY", flag="RLE"))
pq.write_table(table, "arrow_split.parquet", use_dictionary=False, compression="brotli", **small_pages,
               column_encoding=dict(wide="BYTE_STREAM_SPLIT", narrow="BYTE_STREAM_SPLIT", cents="BYTE_STREAM_SPLIT",
                                    path="DELTA_LENGTH_BYTE_ARRAY"))
# Its dictionaries overflow, so that later pages are plain.
pq.write_table(table, "arrow_fallback.parquet", dictionary_pagesize_limit=100, compression="lz4", **small_pages)
duckdb.sql("copy (from 'arrow_delta.parquet') to 'duckdb_v2.parquet' (parquet_version v2, dictionary_size_limit 1)")

# One page of 100 million rows.
n = 100_000_000
pq.write_table(pa.table({"v": pa.repeat(pa.scalar(7, pa.int8()), n)}), "one_page.parquet", store_schema=False,
               row_group_size=n, max_rows_per_page=n, write_batch_size=n, data_page_size=2**30)

times = [dt.datetime(1969, 12, 31, 23, 59, 59), dt.datetime(9999, 12, 31, 3)]
pq.write_table(pa.table({"time": times}), "arrow_int96.parquet", use_deprecated_int96_timestamps=True)
