"""The rows of the benchmark for patterns, compare and why."""

from comparison import Row, logcrunch, same_rows
from peers import URL, access_table, duckdb

# 4 M syslog lines of four messages. Digits are spelled as letters, so 100 k paths stay distinct.
WRITE_PATH_LOG = r"""mawk 'BEGIN {
    split("opened %s for reading;closed %s;cannot stat %s: No such file;removed %s", formats, ";")
    for (i = 0; i < 4000000; i++) {
        name = ""
        for (n = i % 100000 + 100000; n > 1; n = int(n / 10))
            name = name substr("ghijklmnop", n % 10 + 1, 1)
        printf "May 28 10:%02d:%02d web files[7]: " formats[i % 4 + 1] "\n",
            i / 70000, i / 1200 % 60, "/srv/data/" name
    }
}' > paths.log"""
COUNT_MESSAGES = "mawk '{ n[$6]++ } END { for (word in n) print n[word], word }' paths.log"

# From 14:00, a quarter of the requests for /search fail.
INCIDENT_HOUR = "[28/May/2026:14"
WRITE_INCIDENT_LOG = rf"""mawk 'NR % 4 == 0 && $4 >= "{INCIDENT_HOUR}" && $7 ~ /^\/search(\?|$)/ {{
    sub(/" [0-9][0-9][0-9] /, "\" 503 ")
}} {{ print }}' access.log > incident.log"""
ERROR_RATES = duckdb(
    f"""SELECT 'errors', if(is_search, 'route', '-'), if(is_search, '/search', '-'),
        avg(is_error) FILTER (NOT is_late), avg(is_error) FILTER (is_late)
    FROM (SELECT split_part({URL}, '?', 1) = '/search' AS is_search,
        (status >= 500)::INTEGER AS is_error, time >= '{INCIDENT_HOUR}' AS is_late
        FROM {access_table("incident.log")})
    GROUP BY ROLLUP (is_search) HAVING is_search IS NOT false ORDER BY is_search NULLS FIRST"""
)

# The generator's errors differ only in their size. This ranks the bounds by the G statistic.
BEST_SIZE_BOUND = duckdb(
    f"""WITH sizes AS (SELECT bytes, count(*) FILTER (status >= 500) AS errors,
        count(*) FILTER (status < 500) AS others FROM {access_table()} GROUP BY bytes),
    bounds AS (SELECT (digit * 10 ** exponent)::BIGINT AS bound
        FROM unnest([1, 2, 5]) AS digits(digit), range(7) AS exponents(exponent)),
    cells AS (SELECT bound, sum(errors) FILTER (bytes < bound) AS error_count,
        sum(others) FILTER (bytes < bound) AS other_count,
        sum(errors) AS error_total, sum(others) AS other_total FROM sizes, bounds GROUP BY bound),
    shares AS (SELECT *, error_count / error_total AS p, other_count / other_total AS q FROM cells)
    SELECT 'bytes', '<' || bound, round(p, 4), round(q, 4), error_count FROM shares
    WHERE p > q AND q > 0 AND p < 1
    ORDER BY p * ln(p / q) + (1 - p) * ln((1 - p) / (1 - q)) DESC LIMIT 1"""
)

# Both logs have the same size. A record has five keys, and key_003=v1 makes it fail.
WRITE_KEY_LOGS = r"""for key_count in 10 1000; do mawk -v key_count=$key_count 'BEGIN {
    srand(1)
    for (i = 0; i < 1000000; i++) {
        first_key = int(rand() * key_count)
        pairs = ""
        for (j = 0; j < 5; j++)
            pairs = pairs sprintf(",\"key_%03d\":\"v%d\"", (first_key + j) % key_count, rand() * 5)
        print "{\"status\":" (rand() < 0.01 || index(pairs, "003\":\"v1") ? 500 : 200) pairs "}"
    }
}' > keys-$key_count.jsonl & done; wait"""
COUNT_CAUSE = r"""mawk '/"status":500/ { errors++; count += /"key_003":"v1"/ }
    END { printf "key_003\tv1\t%.4f\t0\t%d\n", count / errors, count }' keys-1000.jsonl"""


def has_same_counts(patterns: bytes, first_words: bytes) -> bool:
    """Compares the count and the first word of each line."""
    actual, expected = (
        sorted(line.split()[:2] for line in text.splitlines()) for text in (patterns, first_words)
    )
    return actual == expected


def has_same_error_rates(changes: bytes, rates: bytes) -> bool:
    """Compares the columns up to `after`."""
    return same_rows(
        b"".join(b"\t".join(line.split(b"\t")[:5]) + b"\n" for line in changes.splitlines()), rates
    )


ROWS = [
    Row(
        "patterns",
        "`patterns`, 4 M syslog lines with 100 k paths",
        logcrunch("patterns", "paths.log"),
        {"`top process`": logcrunch("top", "process", "paths.log")},
        at_most=4,
        agree=has_same_counts,
        yardstick=True,
        reference=COUNT_MESSAGES,
        setup=WRITE_PATH_LOG,
        cleanup="rm paths.log",
    ),
    Row(
        "compare",
        "`compare`, with an incident planted in the access log",
        logcrunch("compare", "incident.log"),
        {"`count-by-host`": logcrunch("count-by-host", "-n", "10", "incident.log")},
        at_most=8,
        agree=has_same_error_rates,
        yardstick=True,
        reference=ERROR_RATES,
        setup=WRITE_INCIDENT_LOG,
        cleanup="rm incident.log",
    ),
    Row(
        "why",
        "`why 'status>=500'`",
        logcrunch("why", "status>=500", "access.log"),
        {"`count-by-host`": logcrunch("count-by-host", "-n", "10", "access.log")},
        at_most=6,
        agree=same_rows,
        yardstick=True,
        reference=BEST_SIZE_BOUND,
    ),
    Row(
        "why-keys",
        "`why` on JSON with 1,000 key names",
        logcrunch("why", "-n", "1", "status>=500", "keys-1000.jsonl"),
        {"10 key names": logcrunch("why", "-n", "1", "status>=500", "keys-10.jsonl")},
        at_most=2,
        agree=same_rows,
        yardstick=True,
        reference=COUNT_CAUSE,
        setup=WRITE_KEY_LOGS,
        cleanup="rm keys-10.jsonl keys-1000.jsonl",
    ),
]
