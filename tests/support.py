"""What the tests of the whole program share: where it is, and how to run it."""

import itertools
import os
import resource
import subprocess
import tempfile
import unittest
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "samples"
LOGCRUNCH = Path(os.environ.get("LOGCRUNCH", ROOT / "build/logcrunch")).resolve()
GENERATE_LOG = Path(os.environ.get("GENERATE_LOG", ROOT / "build/bench/generate-log")).resolve()
SANITIZED = "LOGCRUNCH_SANITIZED" in os.environ

# Seconds after which a run counts as hung. No test measures speed.
PATIENCE = 120

Result = subprocess.CompletedProcess[bytes]


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """The same on every machine, with the program under test first on the path."""
    sanitizers = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
    return {
        "PATH": f"{LOGCRUNCH.parent}:{os.environ['PATH']}",
        "TZ": "UTC",
        "LC_ALL": "C.UTF-8",
        **sanitizers,
        **(extra or {}),
    }


def run(
    *arguments: str | Path,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    **options: Any,
) -> Result:
    """Runs logcrunch to its end. Other options go to subprocess.run."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run(
        [LOGCRUNCH, *arguments], input=stdin, env=environment(env), timeout=PATIENCE, **options
    )


@contextmanager
def start(
    *arguments: str | Path, env: Mapping[str, str] | None = None, **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """Runs logcrunch beside the test, and kills it if it outlives the block."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [LOGCRUNCH, *arguments]
    with subprocess.Popen(command, env=environment(env), **{**pipes, **options}) as process:
        try:
            yield process
        finally:
            process.kill()


def limiting(kind: int, limit: int) -> Callable[[], None]:
    """A preexec_fn that sets one of the resource module's limits."""
    return lambda: resource.setrlimit(kind, (limit, limit))


def shell(script: str, cwd: Path, env: Mapping[str, str] | None = None, **options: Any) -> Result:
    """Runs a bash script in which `logcrunch` is the program under test."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", script],
        stdin=subprocess.DEVNULL,
        cwd=cwd,
        env=environment(env),
        timeout=PATIENCE,
        **options,
    )


def output(*arguments: str | Path, **options: Any) -> str:
    """The standard output of a run that must succeed."""
    result = run(*arguments, **options)
    if result.returncode != 0:
        raise AssertionError(f"{arguments} exited {result.returncode}: {result.stderr!r}")
    return result.stdout.decode()


def rows(text: str) -> list[list[str]]:
    """The cells of TSV output."""
    return [line.split("\t") for line in text.split("\n")[:-1]]


def generate(log_format: str, records: int, *options: str) -> bytes:
    """A log from the benchmark's generator."""
    command = [GENERATE_LOG, log_format, "--records", str(records), *options]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def corpus() -> Path:
    """The folder of public logs. Called from setUpClass, it skips the class if there is none."""
    if not os.environ.get("LOGCRUNCH_CORPUS"):
        raise unittest.SkipTest("LOGCRUNCH_CORPUS is not set")
    return Path(os.environ["LOGCRUNCH_CORPUS"])


class FolderTest(unittest.TestCase):
    """A test with an empty folder of its own."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="logcrunch-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name: str, content: bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def assert_same_text(self, expected: str, actual: str) -> None:
        """Shows the first line that differs; a full diff of long texts takes minutes."""
        pairs = itertools.zip_longest(expected.split("\n"), actual.split("\n"))
        for number, (left, right) in enumerate(pairs, 1):
            if left != right:
                self.fail(f"line {number}: expected {left!r}, got {right!r}")

    def assert_refused(self, result: Result, *parts: str) -> None:
        """The run ended with status 2 and a message that has all the parts."""
        message = result.stderr.decode(errors="replace")
        self.assertEqual(2, result.returncode, message)
        for part in parts:
            self.assertIn(part, message)
