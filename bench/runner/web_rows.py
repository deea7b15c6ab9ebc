"""The rows of the benchmark for GeoIP, user agents, the report and tables."""

import ipaddress
import json
import re
import shlex
from collections import Counter
from pathlib import Path

from aggregate_rows import COUNT_BY_URL
from comparison import Row, logcrunch, reference_answer
from geoip_database import PREFIX_LENGTH, get_country_code
from query_rows import COUNT_BY_HOST

GEOIP = ["--geoip", "synthetic.mmdb"]
TOTAL_NAMES = ("requests", "bytes", "4xx", "5xx")
# Prints those totals. The second quoted part of a line is followed by the status and the size.
TOTALS_PROGRAM = """{split($3, f, " "); bytes += f[2]; n[substr(f[1], 1, 1)]++}
END {printf "%d %.0f %d %d", NR, bytes, n[4], n[5]}"""
# Prints the key and the count of each row of a table, as TSV.
TABLE_COLUMNS_PROGRAM = r'NR > 1 {gsub(",", "", $2); print $1 "\t" $2}'


def parse_counts(text: bytes) -> dict[str, int]:
    pairs = (line.split("\t") for line in text.decode().splitlines())
    return {key: int(count) for key, count in pairs}


def agrees_with_client_counts(ours: bytes, client_counts: bytes) -> bool:
    expected: Counter[str] = Counter()
    for client, count in parse_counts(client_counts).items():
        address = ipaddress.ip_address(client)
        is_known = address.version == 4
        expected[get_country_code(int(address) >> 32 - PREFIX_LENGTH) if is_known else "-"] += count
    return parse_counts(ours) == expected


def agrees_with_firefox_count(ours: bytes, firefox_count: bytes) -> bool:
    counts = parse_counts(ours)
    return sum(n for name, n in counts.items() if name.startswith("Firefox")) == int(firefox_count)


def read_page_totals() -> list[int]:
    """Returns the TOTAL_NAMES that our page shows."""
    page = Path("logcrunch.html").read_text()
    totals = dict(re.findall(r'id="total-(\w+)"><dt>[^<]*</dt><dd data-value="(\d+)"', page))
    return [int(totals[name]) for name in TOTAL_NAMES]


def agrees_with_goaccess(_ours: bytes, _theirs: bytes) -> bool:
    page = Path("goaccess.html").read_text()
    data, _ = json.JSONDecoder().raw_decode(page.partition("var json_data=")[2])
    classes = {row["data"][:3]: row["hits"]["count"] for row in data["status_codes"]["data"]}
    general = data["general"]
    expected = [general["valid_requests"], general["bandwidth"], classes["4xx"], classes["5xx"]]
    return read_page_totals() == expected


def agrees_with_awk_totals(_ours: bytes, totals: bytes) -> bool:
    return read_page_totals() == [int(total) for total in totals.split()]


def agrees_with_tsv(_ours: bytes, table_columns: bytes) -> bool:
    return table_columns == reference_answer(COUNT_BY_URL)


def make_report_row(name: str, size: str, log: str) -> Row:
    goaccess = f"goaccess {log} --log-format=COMBINED --no-progress"
    return Row(
        name,
        f"`report -o r.html` with GeoIP, {size}",
        logcrunch("report", *GEOIP, log, "-o", "logcrunch.html"),
        {"GoAccess": f"{goaccess} -o goaccess.html"},
        at_least=60,
        megabytes=500,
        agree=agrees_with_goaccess,
    )


ROWS = [
    make_report_row("report", "50 MB", "50mb.log"),
    make_report_row("report-large", "1.1 GB", "access.log"),
    Row(
        "report-start",
        "`report -o r.html` on 100 lines",
        logcrunch("report", *GEOIP, "100-lines.log", "-o", "logcrunch.html"),
        {"ripgrep": "rg -c Mozilla 100-lines.log"},
        at_most=10,
        yardstick=True,
        reference=shlex.join(["mawk", "-F", '"', TOTALS_PROGRAM, "100-lines.log"]),
        agree=agrees_with_awk_totals,
    ),
    Row(
        "country",
        "`top country`, 1 M networks",
        logcrunch("top", "country", "-n", "0", *GEOIP, "access.log"),
        {"`count-by-host`": COUNT_BY_HOST},
        at_most=2,
        yardstick=True,
        reference="""mawk '{n[$1]++} END {for (key in n) print key "\\t" n[key]}' access.log""",
        agree=agrees_with_client_counts,
    ),
    Row(
        "browser",
        "`top browser`",
        logcrunch("top", "browser", "-n", "0", "access.log"),
        {"`count-by-host`": COUNT_BY_HOST},
        at_most=2,
        yardstick=True,
        reference="grep -c Firefox/ access.log",
        agree=agrees_with_firefox_count,
    ),
    Row(
        "table",
        "`count by url`, 4 M rows, `--as table`",
        f"{COUNT_BY_URL} --as table",
        {"TSV": COUNT_BY_URL},
        at_most=2,
        yardstick=True,
        reference=f"{COUNT_BY_URL} --as table | mawk {shlex.quote(TABLE_COLUMNS_PROGRAM)}",
        agree=agrees_with_tsv,
    ),
]
