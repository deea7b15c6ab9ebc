"""The rows of the benchmark for irregular input: JSON of varying shape, and long stack traces."""

from comparison import Row, logcrunch
from data import RECIPES
from peers import duckdb, mawk_counts, top_of_counts
from query_rows import LEVELS

for log_format in ("json-nested", "json-wide", "json-escaped", "log4j-traces"):
    RECIPES[f"{log_format}.log"] = f'generate-log {log_format} --bytes 500000000 > "$1"'


def make_json_row(name: str, description: str, key: str, size: str, columns: str) -> Row:
    """Sums the field `size` by the field `key`. `columns` declares both to DuckDB."""
    path = f"{name}.log"
    query = f"""SELECT {key} AS key, count(*) AS n, sum({size})
        FROM read_json('{path}', format='newline_delimited', columns={{{columns}}})
        GROUP BY key ORDER BY n DESC, key LIMIT 10"""
    command = logcrunch("stats", f"count, sum({size}) by {key}", "-n", "10", path)
    work = f"A sum by key, 0.5 GB of JSON {description}"
    return Row(name, work, command, {"DuckDB": duckdb(query)}, at_least=2)


FLAT_COLUMNS = "uri: 'VARCHAR', bytes: 'BIGINT'"

ROWS: list[Row] = [
    make_json_row(
        "json-nested",
        "three levels deep",
        "http.request.url",
        "http.response.bytes",
        "http: 'STRUCT(request STRUCT(url VARCHAR), response STRUCT(bytes BIGINT))'",
    ),
    make_json_row("json-wide", "with 100 keys in varying order", "uri", "bytes", FLAT_COLUMNS),
    make_json_row("json-escaped", "with many escapes", "uri", "bytes", FLAT_COLUMNS),
    Row(
        "stack-traces",
        "`top level` on log4j with traces of 20 to 1,000 frames",
        logcrunch("top", "level", "log4j-traces.log"),
        {"mawk": mawk_counts(3, "log4j-traces.log")},
        at_least=3,
        agree=top_of_counts(lambda key: key if key in LEVELS else None),
    ),
]
