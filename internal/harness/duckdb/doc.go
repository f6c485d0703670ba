// Package duckdb holds the bars and joins of records to DuckDB's. Its tests need the program that BRAID_DUCKDB names.
package duckdb
