"""Times logcrunch against its peers and prints each ratio beside its target, in Markdown.

The exit status is 1 if a target is missed, and 2 if a command fails or two answers differ.
"""

import argparse
import fnmatch
import os
import statistics
import sys
from pathlib import Path

import aggregate_rows
import breadth
import comparison
import conda
import envelope_rows
import expression_rows
import format_rows
import grep_rows
import incident_rows
import input_rows
import lookup_rows
import peers
import query_rows
import shape_rows
import web_rows
from comparison import Outcome, Row
from measure import Failed, print_table, say

BUILD = Path(__file__).resolve().parents[2] / "build"
ROWS = [
    *query_rows.AGAINST_PEERS,
    *aggregate_rows.ROWS,
    *web_rows.ROWS,
    *incident_rows.ROWS,
    *grep_rows.COUNTING,
    *grep_rows.FURTHER_COUNTING,
    *grep_rows.OTHER_USES,
    *query_rows.AGAINST_OURSELVES,
    *format_rows.ROWS,
    *envelope_rows.ROWS,
    *lookup_rows.ROWS,
    *input_rows.ROWS,
    *shape_rows.ROWS,
    *expression_rows.ROWS,
    *query_rows.FOR_SCALE,
]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="a name or a pattern: 'grep-*'")
    parser.add_argument("--list", action="store_true", help="show the rows and their commands")
    parser.add_argument("--breadth", action="store_true", help=breadth.__doc__)
    for name, default, purpose in [
        ("data", BUILD / "bench-data", "the generated logs, about 25 GB"),
        ("peers", BUILD / "bench-peers", "the peers from conda-forge"),
        ("build", BUILD, "the build to time"),
    ]:
        variable = f"LOGCRUNCH_BENCH_{name.upper()}"
        parser.add_argument(
            f"--{name}",
            type=lambda text: Path(text).resolve(),
            default=os.environ.get(variable, str(default)),
            metavar="FOLDER",
            help=f"{purpose} (default: ${variable}, or {default.relative_to(BUILD.parent)})",
        )
    breadth.add_options(parser)
    options = parser.parse_args()
    for pattern in options.rows:
        if not fnmatch.filter([row.name for row in ROWS], pattern):
            parser.error(f"no row is called {pattern}; see --list")
    return options


def machine() -> str:
    details = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(": ")[2] for line in details if line.startswith("model name")]
    return f"{len(os.sched_getaffinity(0))} cores of {models[0] if models else os.uname().machine}"


def run_rows(rows: list[Row]) -> int:
    outcomes: list[Outcome] = []
    lines: list[list[str]] = []
    for row in rows:
        try:
            outcomes.append(comparison.compare(row))
            lines.append(comparison.cells(outcomes[-1]))
            say(f"{row.name}: {', '.join(filter(None, lines[-1][1:]))}")
        except Failed as failure:
            lines.append([row.work, *[""] * 6, "**failed**"])
            say(f"{row.name}: {failure}")

    met = [outcome.met for outcome in outcomes]
    for group in (grep_rows.COUNTING, grep_rows.FURTHER_COUNTING):
        speedups = sorted(outcome.speedup for outcome in outcomes if outcome.row in group)
        if len(speedups) < len(group):
            continue
        index = [line[0] for line in lines].index(group[-1].work) + 1
        for work, values in [
            ("The same without its best row", speedups[:-1]),
            (f"`grep -c`, geometric mean of these {len(group)}", speedups),
        ]:
            mean, target = statistics.geometric_mean(values), grep_rows.GEOMETRIC_MEAN_TARGET
            met.append(mean >= target)
            figures = [f"{mean:.2f}x", f"{target}x", comparison.verdict(met[-1])]
            lines.insert(index, [work, "", "", "the faster", "", *figures])
    print_table(comparison.HEADINGS, lines)
    if len(outcomes) < len(rows):
        return 2
    return 0 if all(met) else 1


def main() -> int:
    options = parse_options()
    patterns = options.rows or ["*"]
    rows = [row for row in ROWS if any(fnmatch.fnmatch(row.name, each) for each in patterns)]
    if options.list:
        for row in rows:
            print(row.name, row.ours, *row.peers.values(), sep="\n    ")
        return 0

    folders = [options.build, options.build / "bench", options.peers / "bin", os.environ["PATH"]]
    os.environ.update(PATH=os.pathsep.join(map(str, folders)), TZ="UTC", LC_ALL="C.UTF-8")
    options.data.mkdir(parents=True, exist_ok=True)
    os.chdir(options.data)
    print(f"Measured on {machine()}.\n")
    if options.breadth:
        return 0 if breadth.run(options) else 2
    conda.install(options.peers, peers.CONDA_PROGRAMS, peers.CONDA_PACKAGES)
    return run_rows(rows)


sys.exit(main())
