"""Runs commands in the working directory and measures them. Output always goes to a pipe."""

import hashlib
import json
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

# A command is one line of text. One with a pipe or a redirection runs in a shell; the rest run
# without, since a shell's start would drown the shortest.
Command = str

LONGEST_KEPT_ANSWER = 32 << 20


class Failed(Exception):
    """A command did not succeed."""


@dataclass(frozen=True)
class Trial:
    """One run of a command."""

    answer: bytes  # Its output, or a digest of that if it is very long.
    seconds: float
    peak_megabytes: float


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def words(command: Command) -> list[str]:
    plain = shlex.split(command)
    return ["bash", "-o", "pipefail", "-c", command] if {"|", ">"} & set(plain) else plain


def trial(command: Command, keep_answer: bool = True) -> Trial:
    """Peak memory comes from time(1): a child of ours would start with our own peak."""
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile() as errors:
        timed = ["time", "--format=%M", f"--output={peak.name}", *words(command)]
        start = time.perf_counter()
        with subprocess.Popen(
            timed, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors
        ) as process:
            assert process.stdout
            if keep_answer:
                answer = process.stdout.read(LONGEST_KEPT_ANSWER)
                if len(answer) == LONGEST_KEPT_ANSWER:
                    digest = hashlib.sha1(answer)
                    while block := process.stdout.read(1 << 20):
                        digest.update(block)
                    answer = digest.digest()
            else:
                answer = subprocess.check_output(["wc", "-c"], stdin=process.stdout)
        seconds = time.perf_counter() - start
        if process.returncode != 0:
            errors.seek(0)
            complaint = errors.read(300).decode(errors="replace").strip()
            raise Failed(f"{command[:100]} exited {process.returncode}: {complaint}")
        return Trial(answer, seconds, int(peak.read()) * 1024 / 1e6)


def median_seconds(command: Command, estimate: float, prepare: Command | None = None) -> float:
    """Spends about a second and a half on a quick command, and few runs on a slow one."""
    runs = min(max(round(1.5 / estimate), 3 if estimate < 3 else 2), 300)
    options = ["--shell=none", "--output=pipe", "--style=none", f"--runs={runs}"]
    if prepare:
        options.append(f"--prepare={prepare}")
    with tempfile.NamedTemporaryFile("r") as export:
        options.append(f"--export-json={export.name}")
        result = subprocess.run(
            ["hyperfine", *options, shlex.join(words(command))], capture_output=True, text=True
        )
        if result.returncode != 0:
            raise Failed(result.stderr.strip())
        return float(json.load(export)["results"][0]["median"])


def print_table(headings: list[str], lines: list[list[str]]) -> None:
    """In Markdown."""
    for cells in [headings, ["---"] * len(headings), *lines]:
        print("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
