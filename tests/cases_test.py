"""Runs tests/cases/*.txt. Each case runs once for each way in which bytes can reach the engine."""

import contextlib
import gzip
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from case_file import Case, Step, as_text, read_cases
from support import ROOT, SAMPLES, shell


@dataclass(frozen=True)
class Variant:
    route: str  # "mapped", "pipe" or "gzip".
    threads: int
    chunk_size: int | None = None
    simd: str | None = None

    def environment(self) -> dict[str, str]:
        settings = {"LOGCRUNCH_CHUNK_SIZE": self.chunk_size, "LOGCRUNCH_SIMD": self.simd}
        return {name: str(value) for name, value in settings.items() if value}

    def prelude(self) -> str:
        return f"""logcrunch() {{ case $1 in
            grep | fields | completions | -* | '') command logcrunch "$@" ;;
            *) command logcrunch "$1" -j {self.threads} "${{@:2}}" ;;
        esac; }}\n"""


VARIANTS = [
    Variant("mapped", threads=1),
    Variant("mapped", threads=8, chunk_size=16),
    Variant("mapped", threads=8, chunk_size=200, simd="baseline"),
    Variant("pipe", threads=1, simd="baseline"),
    Variant("pipe", threads=8, chunk_size=37),
    Variant("gzip", threads=1),
    Variant("gzip", threads=8, chunk_size=64),
]


def last_operand(command: str, folder: Path) -> Path | None:
    """The file that a leading logcrunch command names last, unless it is the value of an option."""
    first = re.split(r" (?:\||&&|>) | 2>", command)[0]
    found = re.fullmatch(r"logcrunch .*?(\S+) ([\w./-]+)", first)
    if not found or found[1] in {"-o", "-f", "--unparsed", "<"}:
        return None
    path = folder / found[2]
    return path if path.is_file() else None


@contextlib.contextmanager
def rerouted(path: Path | None, route: str) -> Iterator[None]:
    """Puts a named pipe or a gzip file in the place of `path`, so that messages stay the same."""
    compressed = path and path.suffix in {".gz", ".zst", ".xz", ".bz2"}
    if not path or route == "mapped" or route == "gzip" and compressed:
        yield
        return
    original = path.rename(path.with_name(".original"))
    writer = None
    if route == "gzip":
        path.write_bytes(gzip.compress(original.read_bytes(), 1))
        shutil.copystat(original, path)
    else:
        os.mkfifo(path)
        writer = subprocess.Popen(["cp", original, path], stderr=subprocess.DEVNULL)
    try:
        yield
    finally:
        if writer:
            writer.kill()  # It still waits if the command was refused before reading.
            writer.wait()
        original.replace(path)


class Cases(unittest.TestCase):
    maxDiff = None

    def check_step(self, step: Step, variant: Variant, folder: Path, place: str) -> None:
        operand = None if step.files_only else last_operand(step.command, folder)
        with rerouted(operand, variant.route):
            result = shell(variant.prelude() + step.command, folder, variant.environment())
        stderr = result.stderr.decode(errors="backslashreplace")
        context = f"\n{place}:{step.line_number}: {variant}\n$ {step.command}\n{stderr}"
        self.assertEqual(as_text(step.stdout), result.stdout.decode(errors="replace"), context)
        self.assertEqual(step.status, result.returncode, context)
        for part in step.stderr_parts:
            self.assertIn(part, stderr, context)
        if not step.stderr_parts:
            self.assertEqual("", stderr, context)

    def check_case(self, case: Case, place: str) -> None:
        self.assertTrue(case.steps, "a case without a command cannot fail")
        for variant in VARIANTS:
            passed = 0
            with tempfile.TemporaryDirectory(prefix="logcrunch-case-") as folder:
                lay_out(case, Path(folder))
                for step in case.steps:
                    with self.subTest(line=step.line_number):
                        self.check_step(step, variant, Path(folder), place)
                        passed += 1
            if passed < len(case.steps):
                return  # The other variants would only repeat the complaint.


def lay_out(case: Case, folder: Path) -> None:
    if any("samples/" in step.command for step in case.steps):
        shutil.copytree(SAMPLES, folder / "samples")
    for name, lines in case.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(as_text(lines), encoding="utf-8")


def add_test(path: Path, case: Case) -> None:
    name = re.sub(r"\W+", "_", f"test {path.stem} {case.title}".lower(), flags=re.ASCII)
    assert not hasattr(Cases, name), f"two cases are called {name}"
    setattr(Cases, name, lambda self: self.check_case(case, str(path.relative_to(ROOT))))


for case_path in sorted((ROOT / "tests/cases").glob("*.txt")):
    for each_case in read_cases(case_path):
        add_test(case_path, each_case)
