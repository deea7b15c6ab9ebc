"""Output that breaks, and runs that are cut short. An old result must survive, and nothing else."""

import os
import resource
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

from support import PATIENCE, FolderTest, generate, limiting, output, run, shell, start

SPILLING = ["filter", "--sort", "bytes", "--memory", "8MB"]


class OutputFaults(FolderTest):
    log: bytes

    @classmethod
    def setUpClass(cls) -> None:
        cls.log = generate("access", 160_000)  # Five times the memory that SPILLING has.

    def setUp(self) -> None:
        super().setUp()
        self.result = self.write("results/out.tsv", b"old\n")
        self.spills = self.folder / "spills"
        self.spills.mkdir()
        self.env = {"TMPDIR": str(self.spills), "LOGCRUNCH_CHUNK_SIZE": "65536"}

    def assert_nothing_changed(self) -> None:
        self.assertEqual(b"old\n", self.result.read_bytes())
        self.assertEqual([self.result], list(self.result.parent.iterdir()))
        self.assertEqual([], list(self.spills.iterdir()))

    def test_full_disk_under_standard_output(self) -> None:
        for command in (["count"], ["top", "url"], ["filter"], SPILLING, ["grep", "T"], ["report"]):
            with self.subTest(command=command), open("/dev/full", "wb") as full:
                result = run(*command, stdin=self.log, stdout=full)
                self.assert_refused(result, "No space left on device")

    def test_full_disk_under_a_named_file(self) -> None:
        small = limiting(resource.RLIMIT_FSIZE, 4096)
        for command in (["count-by-host"], ["filter"], ["top", "url", "--as", "partial"]):
            with self.subTest(command=command):
                result = run(*command, "-o", self.result, stdin=self.log, preexec_fn=small)
                self.assert_refused(result, "out.tsv")
                self.assert_nothing_changed()

    def test_full_disk_under_a_spill(self) -> None:
        small = limiting(resource.RLIMIT_FSIZE, 4096)
        result = run(*SPILLING, stdin=self.log, env=self.env, preexec_fn=small)
        self.assert_refused(result, "File too large")
        self.assertEqual(b"", result.stdout)
        self.assert_nothing_changed()

    def test_full_disk_under_the_unparsed_lines(self) -> None:
        small = limiting(resource.RLIMIT_FSIZE, 4096)
        command = ["count-by-host", "--unparsed", self.result]
        result = run(*command, stdin=self.log + b"no record\n" * 1000, preexec_fn=small)
        self.assert_refused(result, "out.tsv")

    def test_a_folder_that_does_not_exist(self) -> None:
        self.assert_refused(run("count", "-o", self.folder / "absent/out.tsv"), "absent")

    def test_closed_standard_streams(self) -> None:
        self.assert_refused(shell("logcrunch count <&-", self.folder), "standard input")
        self.assert_refused(shell("logcrunch count >&-", self.folder), "standard output")

    def test_filter_does_not_read_its_own_output(self) -> None:
        log = self.write("in.log", generate("access", 400))
        before, bounded = log.read_bytes(), limiting(resource.RLIMIT_FSIZE, 10 << 20)
        result = shell("logcrunch filter in.log >> in.log", self.folder, preexec_fn=bounded)
        self.assert_refused(result, "in.log", "also the output")
        self.assertEqual(before, log.read_bytes())

    def test_a_closed_pipe_ends_quietly(self) -> None:
        log = self.write("in.log", self.log)
        for command in (["filter"], ["count-by-host"], SPILLING, ["grep", "GET"]):
            with self.subTest(command=command), start(*command, log, env=self.env) as process:
                process.stdout.read(1)
                process.stdout.close()
                self.assertEqual(b"", process.stderr.read())
                # A shell takes SIGPIPE as it does from grep or sort: the reader asked for it.
                self.assertIn(process.wait(PATIENCE), (0, -signal.SIGPIPE))
                self.assert_nothing_changed()

    @contextmanager
    def midway(self, *command: str | Path) -> Iterator[subprocess.Popen[bytes]]:
        """A run that has taken the whole log and waits for more."""
        with start(*command, stdin=subprocess.PIPE, env=self.env) as process:
            process.stdin.write(self.log)
            process.stdin.flush()
            yield process

    def test_signals_while_writing_or_spilling(self) -> None:
        for command in (["filter"], ["count-by-host", "--as", "partial"], SPILLING):
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
                with self.subTest(command=command, signal=number):
                    with self.midway(*command, "-o", self.result) as process:
                        process.send_signal(number)
                        self.assertIn(process.wait(PATIENCE), (-number, 128 + number))
                    self.assert_nothing_changed()

    def test_a_sort_beyond_memory_spills_and_is_right(self) -> None:
        with self.midway(*SPILLING, "-o", self.result) as process:
            descriptors = Path(f"/proc/{process.pid}/fd").iterdir()
            self.assertIn(self.spills, {Path(os.readlink(each)).parent for each in descriptors})
            process.stdin.close()
            self.assertEqual(0, process.wait(PATIENCE))
        lines = sorted(self.log.splitlines(keepends=True), key=lambda line: int(line.split()[9]))
        self.assert_same_text(b"".join(lines).decode(), self.result.read_text())
        self.assertEqual([], list(self.spills.iterdir()))

    def test_a_mapped_file_is_sorted_with_or_without_spilling(self) -> None:
        log = self.write("in.log", self.log.replace(b"\n", b"\r\n", 50_000).removesuffix(b"\n"))
        lines = sorted(self.log.splitlines(keepends=True), key=lambda line: int(line.split()[9]))
        for command in (SPILLING, SPILLING[:3]):
            with self.subTest(command=command):
                self.assert_same_text(b"".join(lines).decode(), output(*command, log, env=self.env))

    def test_spilled_runs_merge_stably_whatever_their_order_and_lengths(self) -> None:
        random = Random(1)
        sizes = random.choices([0, 30, 9000], [50, 49, 1], k=30_000)
        keys = [f"{random.choice(['a', 'a-long-shared-start'])}{random.randrange(40)}" for _ in sizes]
        for arrangement in (keys, sorted(keys), sorted(keys, reverse=True), ["same"] * len(keys)):
            lines = [f"{key} {n} {'x' * sizes[n]}\n" for n, key in enumerate(arrangement)]
            log = self.write("in.log", "".join(lines).encode())
            lines.sort(key=lambda line: line.split()[0])
            # Held, the log takes about 6 MB, so with the last two budgets its start stays in memory.
            budgets = [("100KB", 0), ("2MB", 0), ("100KB", 20_001), ("5500KB", 0), ("7MB", 0)]
            for memory, limit in budgets:
                with self.subTest(first=arrangement[0], memory=memory, limit=limit):
                    options = ["--memory", memory, "-n", str(limit), "-j3"]
                    found = output("filter", "--sort", "$1", *options, log, env=self.env)
                    self.assert_same_text("".join(lines[: limit or None]), found)

    def test_a_replaced_file_keeps_its_permissions(self) -> None:
        self.result.chmod(0o640)
        output("count", "-o", self.result, stdin=b"a\n")
        self.assertEqual(b"1\n", self.result.read_bytes())
        self.assertEqual(0o640, self.result.stat().st_mode & 0o777)
