"""Every command on every kind of input, without peers: a search for whatever is slowest."""

import argparse
import itertools
import shlex
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from data import FORMAT_KEYS
from envelope_rows import WRAPPERS
from expression_rows import QUERIES
from measure import Failed, print_table, say, trial

LOG = "breadth.log"

Pairs = list[tuple[str, str]]

# KEY stands for the format's entry in FORMAT_KEYS.
COMMANDS = {
    "count": "count -w 'len(KEY) > 0'",
    "count-by-host": "count-by-host",
    "top": "top 'KEY'",
    "top-referrers": "top-referrers",
    "stats": "stats 'count, distinct(KEY), p99(len(line)) by hour'",
    "filter": "filter -w 'KEY ~ 7'",
    "sort": "filter --sort 'KEY'",
    "grep": "grep -c -E '[0-9]+ [a-z0-9]|[0-9][,\t]'",
    "timeline": "timeline",
    "why": "why 'len(line) > 200'",
    "report": "report",
    "partial": "top 'KEY' --as partial",
    "patterns": "patterns",
    "compare": "compare",
    **{query.name: shlex.join(query.arguments) for query in QUERIES},
}
# An envelope's name stands for an access log within it.
FORMATS = {**FORMAT_KEYS, **dict.fromkeys(WRAPPERS, "client")}
WITH_REFERRERS = {"access", "ingress-nginx", "w3c", "json", "logfmt", "csv", "tsv", *WRAPPERS}
LACKING = {
    "count-by-host": {"log4j", "text"},
    "top-referrers": set(FORMAT_KEYS) - WITH_REFERRERS,
    "stats": {"text"},
    "timeline": {"text"},
    "compare": {"text"},
    **{query.name: set(FORMAT_KEYS) - {"access"} for query in QUERIES},
}
INPUTS = {"file": f"{{}} {LOG}", "pipe": f"cat {LOG} | {{}}", "gzip": f"{{}} {LOG}.gz",
          "archive": f"{{}} {LOG}.tar.zst"}
# The generator's options, and how many times its log is repeated. The largest has the groups of the
# one before, so it should take ten times as long and no more memory.
SIZES = {
    "100": ("--records 100", 1),
    "100MB": ("--bytes 100000000", 1),
    "1GB": ("--bytes 1000000000", 1),
    "10GB": ("--bytes 1000000000", 10),
}
SETTINGS = [
    "ordinary", "short-lines", "long-lines", "non-ascii", "escapes", "one-key", "all-distinct"
]

# Each axis, with its values and its default.
AXES = {
    "commands": (list(COMMANDS), "all"),
    "formats": (list(FORMATS), "all"),
    "inputs": (list(INPUTS), "file"),
    "sizes": (list(SIZES), "100MB"),
    "settings": (SETTINGS, "ordinary"),
}


@dataclass(frozen=True)
class Reading:
    megabytes_per_second: float  # Zero for a run that failed.
    cells: list[str]


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("with --breadth; each is a list with commas, or 'all'")
    for axis, (values, default) in AXES.items():

        def parse(text: str, values: list[str] = values) -> list[str]:
            chosen = values if text == "all" else text.split(",")
            if not set(chosen) <= set(values):
                raise argparse.ArgumentTypeError(f"choose from {', '.join(values)}")
            return chosen

        summary = f"{', '.join(values)} (default: {default})"
        group.add_argument(f"--{axis}", type=parse, default=default, help=summary)
    group.add_argument(
        "--rotate",
        action="store_true",
        help="take the inputs and settings in turn, rather than each for every command and format",
    )


def pairs(options: argparse.Namespace, first: list[str], second: list[str], turn: int = 0) -> Pairs:
    if not options.rotate:
        return list(itertools.product(first, second))
    return [(item, second[(index + turn) % len(second)]) for index, item in enumerate(first)]


def write_log(log_format: str, size: str, setting: str, inputs: list[str]) -> None:
    generator_options, copies = SIZES[size]
    wrapper = WRAPPERS.get(log_format)
    script = f"generate-log {'access' if wrapper else log_format} {generator_options}"
    script += f" --setting {setting} | {wrapper or 'cat'} > {LOG}"
    if "gzip" in inputs:
        script += f" && igzip -c {LOG} > {LOG}.gz"
    for path in (LOG, f"{LOG}.gz")[: 1 + ("gzip" in inputs)] if copies > 1 else ():
        script += f" && mv {path} once && cat {'once ' * copies}> {path} && rm once"
    if "archive" in inputs:
        script += f" && tar -c {LOG} | zstd -1 > {LOG}.tar.zst"
    subprocess.run(["bash", "-o", "pipefail", "-c", script], check=True)


def read_log(
    options: argparse.Namespace, log_format: str, size: str, setting: str
) -> Iterator[Reading]:
    write_log(log_format, size, setting, options.inputs)
    megabytes = Path(LOG).stat().st_size / 1e6
    turn = options.formats.index(log_format)
    for name, route in pairs(options, options.commands, options.inputs, turn):
        if log_format in LACKING.get(name, ()):
            continue
        arguments = shlex.split(COMMANDS[name].replace("KEY", FORMATS[log_format]))
        command = INPUTS[route].format(shlex.join(["logcrunch", *arguments]))
        labels = [name, log_format, route, size, setting]
        try:
            best = trial(command, keep_answer=False)
            if best.seconds < 1:
                best = min(best, trial(command, keep_answer=False), key=lambda run: run.seconds)
        except Failed as failure:
            say(str(failure))
            yield Reading(0, [*labels, "**failed**", "", ""])
            continue
        rate = megabytes / best.seconds
        figures = [f"{best.seconds:.3g} s", f"{rate:,.0f} MB/s", f"{best.peak_megabytes:.0f} MB"]
        yield Reading(rate, labels + figures)


def run(options: argparse.Namespace) -> bool:
    """Prints the table, and says whether every command succeeded. One log is on disk at a time."""
    readings: list[Reading] = []
    try:
        for log_format, setting in pairs(options, options.formats, options.settings):
            for size in options.sizes:
                say(f"{log_format} {size} {setting}")
                readings += read_log(options, log_format, size, setting)
    finally:
        for path in (LOG, f"{LOG}.gz", f"{LOG}.tar.zst"):
            Path(path).unlink(missing_ok=True)
    readings.sort(key=lambda reading: reading.megabytes_per_second)
    print_table(
        ["Command", "Format", "Input", "Size", "Setting", "Time", "Throughput", "Peak RSS"],
        [reading.cells for reading in readings],
    )
    return all(reading.megabytes_per_second for reading in readings)
