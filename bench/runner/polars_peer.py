"""Prints the ten most frequent values of a column with Polars. Usage: polars_peer.py PATH COLUMN"""

import sys

import polars  # type: ignore[import-not-found]

ACCESS_COLUMNS = "client ident user time zone request status bytes referrer agent"


def scan_log(path: str, column: str) -> polars.LazyFrame:
    """Declares every schema, so that Polars infers nothing."""
    if path.endswith(".csv"):
        return polars.scan_csv(path, infer_schema=False)
    if "json" in path:
        return polars.scan_ndjson(path, schema={column: polars.String})
    schema = dict.fromkeys(ACCESS_COLUMNS.split(), polars.String)
    return polars.scan_csv(path, separator=" ", has_header=False, schema=schema)


def print_top_values(path: str, column: str) -> None:
    counts = scan_log(path, column).group_by(column).len()
    top_values = counts.sort(["len", column], descending=[True, False]).head(10)
    for value, count in top_values.collect(engine="streaming").iter_rows():
        print(value, count, sep="\t")


print_top_values(*sys.argv[1:])
