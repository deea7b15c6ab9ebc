"""One row of the benchmark: logcrunch against a peer, after checking that they agree."""

import functools
import math
import operator
import shlex
import subprocess
from collections.abc import Callable
from dataclasses import dataclass

import data
from measure import Command, Failed, median_seconds, trial

Agreement = Callable[[bytes, bytes], bool]


@dataclass(frozen=True)
class Row:
    name: str
    work: str
    ours: Command
    peers: dict[str, Command]  # The fastest is the one that counts.
    at_least: float | None = None  # Times as fast as the peer.
    at_most: float | None = None  # Times the peer's time.
    megabytes: int | None = None  # Peak RSS on two threads must be under this.
    agree: Agreement = operator.eq  # Takes our answer and the peer's.
    # A yardstick does other work than we do, so our answer is checked by `reference`.
    yardstick: bool = False
    reference: Command | None = None
    setup: Command | None = None  # Once, before the row.
    cleanup: Command | None = None
    prepare: Command | None = None  # Before every timed run.


@dataclass(frozen=True)
class Outcome:
    row: Row
    seconds: float
    peer: str
    peer_seconds: float
    peak_megabytes: float

    @property
    def speedup(self) -> float:
        return self.peer_seconds / self.seconds

    @property
    def met(self) -> bool:
        row = self.row
        return (
            self.speedup >= (row.at_least or 0)
            and 1 / self.speedup <= (row.at_most or math.inf)
            and self.peak_megabytes < (row.megabytes or math.inf)
        )


def same_rows(ours: bytes, theirs: bytes) -> bool:
    """The same TSV, but for the last digits of fractions, which peers compute in floating point."""

    def same_cell(left: bytes, right: bytes) -> bool:
        try:
            return left == right or b"." in right and abs(float(left) - float(right)) < 1e-6
        except ValueError:
            return False

    left, right = (text.replace(b"\n", b"\t\n\t").split(b"\t") for text in (ours, theirs))
    return len(left) == len(right) and all(map(same_cell, left, right))


def same_lines(ours: bytes, theirs: bytes) -> bool:
    return sorted(ours.splitlines()) == sorted(theirs.splitlines())


def logcrunch(*arguments: str) -> Command:
    return shlex.join(["logcrunch", *arguments])


@functools.cache
def reference_answer(command: Command) -> bytes:
    return trial(command).answer


def measure(row: Row) -> Outcome:
    ours = trial(row.ours)
    peers = {name: trial(command, not row.yardstick) for name, command in row.peers.items()}
    answers = {} if row.yardstick else {name: run.answer for name, run in peers.items()}
    if row.reference:
        answers["the reference"] = reference_answer(row.reference)
    if not answers:
        raise Failed("the row has no reference, so its answer cannot be checked")
    for name, answer in answers.items():
        if not ours.answer and not answer and row.agree is operator.eq:
            raise Failed("neither side printed anything")
        if not row.agree(ours.answer, answer):
            raise Failed(f"{name} disagrees: {answer[:80]!r} against our {ours.answer[:80]!r}")

    # A peer that took twice as long as another cannot be the fastest; timing it would only cost.
    quickest = min(run.seconds for run in peers.values())
    medians = {
        name: median_seconds(row.peers[name], run.seconds, row.prepare)
        if run.seconds < 30 else run.seconds  # So long a run needs no repetition.
        for name, run in peers.items()
        if run.seconds < 2 * quickest + 0.05
    }
    peer = min(medians, key=medians.__getitem__)
    seconds = median_seconds(row.ours, ours.seconds, row.prepare)
    peak = (trial(f"{row.ours} -j 2") if row.megabytes else ours).peak_megabytes
    return Outcome(row, seconds, peer, medians[peer], peak)


def compare(row: Row) -> Outcome:
    """Raises Failed if a command fails or the answers differ."""
    data.provide([row.ours, *row.peers.values(), row.reference or "", row.setup or ""])
    try:
        if row.setup:
            trial(row.setup)
        return measure(row)
    finally:
        if row.cleanup:
            subprocess.run(shlex.split(row.cleanup), check=True)


HEADINGS = ["Work", "logcrunch", "Peak RSS", "Peer", "Its time", "Ratio", "Target", "Result"]


def cells(outcome: Outcome) -> list[str]:
    row = outcome.row
    targets = [
        f"{row.at_least:g}x" if row.at_least else "",
        f"at most {row.at_most:g}x its time" if row.at_most else "",
        f"under {row.megabytes} MB" if row.megabytes else "",
    ]
    target = "; ".join(filter(None, targets))
    return [
        row.work,
        f"{outcome.seconds:.3g} s",
        f"{outcome.peak_megabytes:.0f} MB",
        outcome.peer,
        f"{outcome.peer_seconds:.3g} s",
        f"{1 / outcome.speedup:.2f}x its time" if row.at_most else f"{outcome.speedup:.2f}x",
        target,
        verdict(outcome.met) if target else "",
    ]


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"
