"""The rows of the benchmark for compressed files and --sorted."""

import shlex

import data
from comparison import Row, logcrunch
from peers import mawk_counts, top_of_counts

# The fast levels of xz and bgzip decode at about the same rate as their defaults.
data.RECIPES.update({
    "100mb.log": 'generate-log access --bytes 100000000 > "$1"',
    "100mb.bz2": 'lbzip2 < 100mb.log > "$1"',
    "100mb.xz": 'xz -1 -T2 < 100mb.log > "$1"',
    "100mb.bgzf": 'bgzip -l 1 < 100mb.log > "$1"',
    "100mb.zst": 'zstd -q < 100mb.log > "$1"',
    "100mb.pzst": 'pzstd -q -c < 100mb.log > "$1"',
})  # fmt: skip

# The last 1% of the records of access.log start here. Its times are in UTC and within one month.
SINCE = "2026-05-28T23:30:38Z"
COUNT_SINCE = (
    '$4 >= "[28/May/2026:23:30:38" { n[$1]++ } END { for (key in n) print key "\\t" n[key] }'
)


def make_decoding_row(extension: str, title: str, decoder: str, max_ratio: float | None) -> Row:
    """Compares count-by-host on a compressed file with the `decoder` alone."""
    path = f"100mb.{extension}"
    return Row(
        f"decode-{extension}",
        f"`count-by-host` on 100 MB in {title}",
        logcrunch("count-by-host", "-n", "10", path),
        {f"`{decoder}`": f"{decoder} -c {path}"},
        at_most=max_ratio,
        agree=top_of_counts(),
        yardstick=True,
        reference=mawk_counts(1, "100mb.log"),
    )


ROWS = [
    make_decoding_row("bz2", "one bzip2 file", "lbzip2 -d", 1.15),
    make_decoding_row("xz", "xz blocks", "xz -T2 -d", 1.15),
    make_decoding_row("zst", "one zstd frame", "zstd -d", 1.15),
    make_decoding_row("pzst", "pzstd's frames", "pzstd -d", None),
    make_decoding_row("bgzf", "BGZF", "bgzip -@2 -d", None),
    Row(
        "sorted-since",
        "`count-by-host --sorted --since`, the last 1%",
        logcrunch("count-by-host", "-n", "10", "--sorted", "--since", SINCE, "access.log"),
        {"the full scan": logcrunch("count-by-host", "-n", "10", "--since", SINCE, "access.log")},
        at_least=10,
        agree=top_of_counts(),
        yardstick=True,
        reference=shlex.join(["mawk", COUNT_SINCE, "access.log"]),
    ),
]
