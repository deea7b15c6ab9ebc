"""The rows of the benchmark for each function and aggregate, against DuckDB on 200 MB."""

from dataclasses import dataclass

from comparison import Row, logcrunch, same_rows
from peers import URL, access_table, duckdb

LOG = "200mb.access"
REQUESTS = f"""(SELECT *, {URL} AS url, nullif(referrer, '-') AS source,
    strptime(time, '[%d/%b/%Y:%H:%M:%S') AS t FROM {access_table(LOG)})"""
LINES = f"""read_csv('{LOG}', delim=chr(1), quote='', escape='', header=false, auto_detect=false,
    columns={{line: 'VARCHAR'}})"""
PATH = "split_part(url, '?', 1)"
HOST = "lower(split_part(source, '/', 3))"
ISO_TIME = "'%Y-%m-%dT%H:%M:%S+00:00'"


@dataclass(frozen=True)
class Query:
    name: str
    arguments: tuple[str, ...]
    sql: str


def make_key_query(name: str, key: str, sql_key: str, table: str = REQUESTS) -> Query:
    """The ten most frequent values of a function."""
    sql = f"""SELECT coalesce(key::VARCHAR, '-'), count(*) AS n FROM (SELECT {sql_key} AS key
        FROM {table}) GROUP BY key ORDER BY n DESC, key NULLS FIRST LIMIT 10"""
    return Query(name, ("top", key), sql)


def make_aggregate_query(name: str, aggregate: str, sql_aggregate: str) -> Query:
    """An aggregate of every client, of which the ten most active are printed."""
    sql = f"""SELECT client, count(*) AS n, {sql_aggregate} FROM {REQUESTS}
        GROUP BY client ORDER BY n DESC, client LIMIT 10"""
    return Query(name, ("stats", f"count, {aggregate} by client", "-n", "10"), sql)


QUERIES = [
    make_key_query("lower", "lower(agent)", "lower(agent)"),
    make_key_query("upper", "upper(url)", "upper(url)"),
    make_key_query("len", "len(agent)", "length(agent)"),
    make_key_query("concat", "concat(client, agent)", "client || agent"),
    make_key_query("substr", "substr(agent, -20)", "right(agent, 20)"),
    make_key_query("split", "split(agent, ' ', -1)", "split_part(agent, ' ', -1)"),
    make_key_query(
        "extract",
        r"extract(line, '(\w+)/\d+\.\d+ ')",
        r"nullif(regexp_extract(line, '(\w+)/\d+\.\d+ ', 1), '')",
        LINES,
    ),
    make_key_query("replace", "replace(agent, 'o', '00')", "replace(agent, 'o', '00')"),
    make_key_query(
        "regex_replace",
        "regex_replace(url, '[0-9]+', 'N')",
        "regexp_replace(url, '[0-9]+', 'N', 'g')",
    ),
    make_key_query("round", "round(bytes / 7)", "round(bytes / 7)::BIGINT"),
    make_key_query("abs", "abs(bytes - 5000)", "abs(bytes - 5000)"),
    make_key_query("decode", "decode(url)", "url_decode(url)"),
    make_key_query(
        "param", "param(url, 'id')", "nullif(regexp_extract(url, '[?&]id=([^&]*)', 1), '')"
    ),
    make_key_query("domain", "domain(referrer)", HOST),
    make_key_query(
        "in_domain",
        "if(in_domain(referrer, 'bread7.io'), 'in', 'out')",
        f"if('.' || {HOST} LIKE '%.bread7.io', 'in', 'out')",
    ),
    make_key_query("redact_url", "redact_url(referrer)", "split_part(source, '?', 1)"),
    make_key_query(
        "subnet",
        "if(client = 0.0.0.0/0, subnet(client, 8), 'other')",
        "if(client LIKE '%:%', 'other', split_part(client, '.', 1) || '.0.0.0/8')",
    ),
    make_key_query("bucket", "bucket(bytes, 1000)", "bytes // 1000 * 1000"),
    make_key_query("date", "date(time, '%H:%M')", "strftime(t, '%H:%M')"),
    make_key_query(
        "parse_time",
        "parse_time(substr($4, 2), '%d/%b/%Y:%H:%M:%S')",
        f"strftime(t, {ISO_TIME})",
    ),
    make_key_query("coalesce", "coalesce(referrer, agent)", "coalesce(source, agent)"),
    make_key_query("words", "words(agent)", "unnest(split(agent, ' '))"),
    make_key_query(
        "matches",
        "matches(line, '[0-9]+')",
        "unnest(regexp_extract_all(line, '[0-9]+'))",
        LINES,
    ),
    make_aggregate_query("sum", "sum(bytes), avg(bytes)", "sum(bytes), avg(bytes)"),
    make_aggregate_query("stddev", "stddev(bytes)", "stddev_samp(bytes)"),
    make_aggregate_query("min", "min(bytes), max(bytes)", "min(bytes), max(bytes)"),
    make_aggregate_query("median", "median(bytes)", "quantile_disc(bytes, 0.5)"),
    make_aggregate_query("distinct", "distinct(url)", "count(DISTINCT url)"),
    make_aggregate_query(
        "values", "values(url, 3)", "array_to_string(list_sort(list(DISTINCT url))[:3], ', ')"
    ),
    make_aggregate_query("mode", "mode(path)", f"mode({PATH})"),
    make_aggregate_query("first", "first(url)", "min((t, url))[2]"),
    make_aggregate_query("argmax", "argmax(url, bytes)", "min((-bytes, url))[2]"),
    Query(
        "distinct-lines", ("stats", "distinct(line)"), f"SELECT count(DISTINCT line) FROM {LINES}"
    ),
    Query(
        "pivot",
        ("stats", "count by url, method", "--pivot", "method", "-w", "method in (GET, POST)"),
        f"""SELECT * FROM (PIVOT (SELECT url, split_part(request, ' ', 1) AS method FROM {REQUESTS}
        WHERE method IN ('GET', 'POST')) ON method IN ('GET', 'POST') USING count(*))
        ORDER BY "GET" + "POST" DESC, url""",
    ),
]

ROWS = [
    Row(
        f"expression-{query.name}",
        f"`{' '.join(query.arguments)}`, 200 MB",
        logcrunch(*query.arguments, LOG),
        {"DuckDB": duckdb(query.sql)},
        at_least=1,
        agree=same_rows,
    )
    for query in QUERIES
]
