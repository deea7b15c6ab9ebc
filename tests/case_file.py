"""Reads behaviour cases from text. docs/development.md describes the notation."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Step:
    """A shell command, and what it must do."""

    command: str
    line_number: int
    stdout: list[str] = field(default_factory=list)
    stderr_parts: list[str] = field(default_factory=list)  # With none, stderr must be empty.
    status: int = 0
    files_only: bool = False


@dataclass
class Case:
    title: str
    files: dict[str, list[str]] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)


def as_text(lines: list[str]) -> str:
    """Blank lines at the end only set a block apart from the next."""
    text = "\n".join(lines).rstrip("\n")
    return text + "\n" if text else ""


def read_cases(path: Path) -> list[Case]:
    cases: list[Case] = []
    block: list[str] = []  # Where plain lines go. Prose goes to a list that nothing keeps.
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        if line.startswith("=== "):
            cases.append(Case(line.removeprefix("=== ")))
            block = []
        elif line.startswith("--- "):
            block = cases[-1].files[line.removeprefix("--- ")] = []
        elif line.startswith("$ "):
            cases[-1].steps.append(Step(line.removeprefix("$ "), number))
            block = cases[-1].steps[-1].stdout
        elif line.startswith("[stderr] "):
            cases[-1].steps[-1].stderr_parts.append(line.removeprefix("[stderr] "))
        elif line.startswith("[status] "):
            cases[-1].steps[-1].status = int(line.removeprefix("[status] "))
        elif line == "[files only]":
            cases[-1].steps[-1].files_only = True
        else:
            block.append(line)
    return cases
