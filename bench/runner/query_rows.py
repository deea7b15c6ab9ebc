"""The rows of the benchmark for every command but grep."""

import os
import shlex
from collections import Counter
from dataclasses import replace

import peers
from comparison import Row, logcrunch, same_lines, same_rows
from peers import URL, access_table, duckdb, duckdb_top, mawk_counts, top_of_counts

ACCESS = access_table()
COUNT_BY_HOST = logcrunch("count-by-host", "-n", "10", "access.log")
TOP_CLIENTS = duckdb_top("client", ACCESS)
LEVELS = {"DEBUG", "INFO", "WARN", "ERROR"}
FIVE_GROUPS = r"^(\S+ \S+) (\w+) \[(.*?)\] (\S+): (.*)$"
NGINX_COMBINED = (
    'nginx:$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent '
    '"$http_referer" "$http_user_agent"'
)
ADDRESS_AND_WORD = r"\d+\.\d+\.\d+\.\d+.*Macintosh"
URI_QUERY = "count, avg(request_time) by uri"
BY_URI = logcrunch("stats", URI_QUERY, "json.log")
# The generated paths have two kinds of id: numbers and long hexadecimal strings.
ROUTE = rf"""array_to_string(list_transform(split(split_part({URL}, '?', 1), '/'), lambda part:
    if(regexp_full_match(part, '[0-9]+|[0-9a-f]{{10,}}'), ':id', part)), '/')"""
EVICT_ACCESS_LOG = "dd if=access.log iflag=nocache count=0"
TMPFS_COPY = f"/dev/shm/logcrunch-bench-{os.getpid()}"

AGAINST_PEERS = [
    Row("count-by-host", "`count-by-host -n 10`", COUNT_BY_HOST, {"DuckDB": TOP_CLIENTS},
        setup=EVICT_ACCESS_LOG, at_least=12, megabytes=100),
    Row("count-by-host-fresh", "The same on a file that was just written",
        logcrunch("count-by-host", "-n", "10", "fresh.log"),
        {"DuckDB": duckdb_top("client", access_table("fresh.log"))}, at_least=13,
        setup="dd if=access.log of=fresh.log bs=8M conv=fsync", cleanup="rm -f fresh.log"),
    Row("top-referrers", "`top-referrers`", logcrunch("top-referrers", "access.log"),
        {"DuckDB": duckdb_top("referrer", ACCESS, "referrer <> '-'")}, at_least=8),
    Row("distinct", "`top url`, 4 M distinct keys", logcrunch("top", "url", "distinct.log"),
        {"DuckDB": duckdb_top(URL, access_table("distinct.log"))}, at_least=5, megabytes=300),
    Row("column", "`top '$3'`, 0.5 GB of log4j", logcrunch("top", "$3", "log4j.log"),
        {"mawk": mawk_counts(3, "log4j.log")},
        at_least=12, agree=top_of_counts()),
    Row("pipe", "`count-by-host` from a pipe", "cat access.log | logcrunch count-by-host -n 10",
        {"`cat | wc -l`": "cat access.log | wc -l"},
        at_most=1.15, yardstick=True, reference=TOP_CLIENTS),
    Row("gzip", "`count-by-host`, one gzip file", f"{COUNT_BY_HOST}.gz",
        {"igzip": "igzip -dc access.log.gz > /dev/null"},
        at_most=1.15, yardstick=True, reference=TOP_CLIENTS),
    Row("gzip-several", "`count-by-host`, two gzip files", f"{COUNT_BY_HOST}.gz copy.log.gz",
        {"igzip": "igzip -dc access.log.gz copy.log.gz > /dev/null"},
        at_least=1, yardstick=True,
        reference="cat access.log access.log | logcrunch count-by-host -n 10"),
    Row("errors-per-hour", "5xx per hour",
        logcrunch("stats", "count by hour", "-w", "status=5xx", "access.log"),
        {"DuckDB": duckdb(
            f"""SELECT strftime(strptime(hour, '[%d/%b/%Y:%H'), '%Y-%m-%dT%H:00:00+00:00'), n
            FROM (SELECT time[:15] AS hour, count(*) AS n FROM {ACCESS}
            WHERE status BETWEEN 500 AND 599 GROUP BY hour) ORDER BY 1""")},
        at_least=6),
    Row("percentile", "`count, sum(bytes), p99(bytes) by url`",
        logcrunch("stats", "count, sum(bytes), p99(bytes) by url", "access.log"),
        {"DuckDB": duckdb(
            f"""SELECT {URL} AS url, count(*) AS n, sum(bytes), quantile_disc(bytes, 0.99)
            FROM {ACCESS} GROUP BY url ORDER BY n DESC, url""")},
        at_least=5),
    Row("json", "`count, avg(request_time) by uri`, 1 GB of JSON lines", BY_URI,
        {"DuckDB": duckdb(
            f"""SELECT uri, count(*) AS n, avg(request_time) FROM {peers.JSON_LINES}
            GROUP BY uri ORDER BY n DESC, uri""")},
        at_least=3, agree=same_rows),
    Row("csv", "`top client`, 1 GB of CSV", logcrunch("top", "client", "access.csv"),
        {"DuckDB": duckdb_top("client", peers.CSV)}, at_least=4),
    Row("syslog", "`top process` on syslog", logcrunch("top", "process", "syslog.log"),
        {"mawk": mawk_counts(5, "syslog.log")},
        at_least=10, agree=top_of_counts(lambda key: key.partition("[")[0])),
    Row("log4j", "`top level` on log4j", logcrunch("top", "level", "log4j.log"),
        {"mawk": mawk_counts(3, "log4j.log")},
        at_least=10, agree=top_of_counts(lambda key: key if key in LEVELS else None)),
    Row("regex", "Five-group `regex:` format, 0.5 GB",
        logcrunch("top", "$2", "--format", f"regex:{FIVE_GROUPS}", "log4j.log"),
        {"DuckDB": duckdb(
            f"""SELECT * FROM (SELECT regexp_extract(line, '{FIVE_GROUPS}', 2) AS key,
            count(*) AS n FROM {peers.LOG4J_LINES} GROUP BY key)
            WHERE key <> '' OR n < 0 ORDER BY n DESC""")},  # With n, the regex runs only once.
        at_least=10),
    Row("sort", "`filter --sort bytes`", logcrunch("filter", "--sort", "bytes", "access.log"),
        {"GNU sort": "env LC_ALL=C sort -s -t' ' -k10,10n -S 4G access.log"}, at_least=5),
    Row("start", "`count-by-host` on 100 lines", logcrunch("count-by-host", "100-lines.log"),
        {"ripgrep": "rg -c Mozilla 100-lines.log"}, at_most=1.25, yardstick=True,
        reference=duckdb_top("client", access_table("100-lines.log")).replace(" LIMIT 10", "")),
]


def beside_count_by_host(name: str, limit: float, command: str, reference: str) -> Row:
    return Row(name, f"`{command}`", f"logcrunch {command} access.log",
               {"`count-by-host`": COUNT_BY_HOST},
               at_most=limit, yardstick=True, reference=reference)


def has_same_series_totals(timeline: bytes, top_counts: bytes) -> bool:
    """Compares the sum of each series of `timeline` with the count of its key."""
    totals: Counter[bytes] = Counter()
    for line in timeline.splitlines():
        _, key, count = line.split(b"\t")
        totals[key] += int(count)
    return same_lines(b"".join(b"%b\t%d\n" % item for item in totals.items()), top_counts)


AGAINST_OURSELVES = [
    beside_count_by_host("no-bots", 1.5, "count-by-host -n 10 --no-bots", duckdb_top(
        "client", ACCESS, "agent LIKE 'Mozilla%' AND agent NOT LIKE '%compatible;%'")),
    beside_count_by_host("route", 1.5, "top route", duckdb_top(ROUTE, ACCESS)),
    beside_count_by_host(
        "where", 1.5, "count-by-host -n 10 -w 'status=200 and method=GET and bytes>1000'",
        duckdb_top("client", ACCESS, "status = 200 AND request LIKE 'GET %' AND bytes > 1000")),
    Row("timeline", "`timeline 'count by url' -n 5`, 4 M keys",
        logcrunch("timeline", "count by url", "-n", "5", "distinct.log"),
        {"`stats 'count by hour, url'`":
            logcrunch("stats", "count by hour, url", "--sort", "count", "-n", "5", "distinct.log")},
        at_most=2, yardstick=True, agree=has_same_series_totals,
        reference=duckdb_top(URL, access_table("distinct.log")).replace("LIMIT 10", "LIMIT 5")),
    Row("regex-condition", "`count -w \"line~'...'\"`, an address and a word",
        logcrunch("count", "-w", f"line~'{ADDRESS_AND_WORD}'", "access.log"),
        {"`-e`": logcrunch("count", "-e", ADDRESS_AND_WORD, "access.log")}, at_most=1.3,
        reference=shlex.join(["rg", "--no-unicode", "-c", ADDRESS_AND_WORD, "access.log"])),
    Row("format-string", "`count-by-host` with nginx's own format string",
        f"{COUNT_BY_HOST} --format {shlex.quote(NGINX_COMBINED)}",
        {"built-in format": COUNT_BY_HOST}, at_most=1),
    Row("partials", "Merging 30 partials of 200,000 groups, each from 1 M lines",
        logcrunch("count-by-host", "daily-partials"),
        {"reading the logs": logcrunch("count-by-host", "daily-logs")}, at_least=1),
]

LINE_COUNT = Row("wc", "`count-by-host -n 10`", COUNT_BY_HOST, {"`wc -l`": "wc -l access.log"},
                 yardstick=True, reference=TOP_CLIENTS)

# Only the cold cache has a target. It comes last, as it changes how the file is cached.
FOR_SCALE = [
    Row("format-string-agent", "`top agent` with nginx's own format string",
        logcrunch("top", "agent", "--format", NGINX_COMBINED, "access.log"),
        {"built-in format": logcrunch("top", "agent", "access.log")}),
    LINE_COUNT,
    Row("mawk", "`count-by-host -n 10`", COUNT_BY_HOST, {"mawk": mawk_counts(1, "access.log")},
        agree=top_of_counts()),
    *(
        Row(f"polars-{name}", f"`top {column}` on {description}", logcrunch("top", column, path),
            {"Polars": peers.make_polars_top(column, path)})
        for name, column, path, description in [
            ("access", "client", "access.log", "the access log"),
            ("csv", "client", "access.csv", "1 GB of CSV"),
            ("json", "uri", "json.log", "1 GB of JSON lines"),
        ]
    ),
    Row("angle-grinder", "`count, avg(request_time) by uri`, 1 GB of JSON lines", BY_URI,
        {"angle-grinder": f"agrind -f json.log -o json '* | json | {URI_QUERY}'"},
        agree=peers.agrees_with_angle_grinder),
    Row("tmpfs", "`count-by-host -n 10` on tmpfs",
        logcrunch("count-by-host", "-n", "10", TMPFS_COPY),
        {"DuckDB": duckdb_top("client", access_table(TMPFS_COPY))},
        setup=f"cp access.log {TMPFS_COPY}", cleanup=f"rm -f {TMPFS_COPY}"),
    replace(LINE_COUNT, name="cold", work="`count-by-host -n 10`, cold cache",
            setup="sync access.log", prepare=EVICT_ACCESS_LOG, at_most=1.1),
]
