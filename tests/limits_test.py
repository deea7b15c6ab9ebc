"""Within a stated limit the answer is right; past one comes a clear refusal."""

import itertools
import os
import resource
import unittest
from collections.abc import Callable

from support import SANITIZED, FolderTest, Result, generate, limiting, output, run, shell

# As docs/limits.md states them.
RECORD_BYTES = 256 << 20
CONFIG_BYTES = 64 << 20
NESTING = 200
OPTIONAL_PARTS = 15_000
PATTERNS = 1_000_000
TIMELINE_BUCKETS = 1_000_000
COMPARE_BUCKETS = 25_000
PIVOT_VALUES = 10_000
THREADS = 1024
DIGITS = 28


def make_timed_log(*seconds: int) -> bytes:
    """Returns JSON records at these offsets from 2026-01-01T00:00:00Z."""
    return b"".join(b'{"ts":%d,"level":"info"}\n' % (1_767_225_600 + each) for each in seconds)


class StatedLimits(FolderTest):
    def assert_boundary(
        self, run_with: Callable[[int], Result], limit: int, expected: str, message: str
    ) -> None:
        """`run_with(limit)` prints `expected`, and `run_with(limit + 1)` fails with `message`."""
        accepted = run_with(limit)
        self.assertEqual(0, accepted.returncode, accepted.stderr)
        self.assert_same_text(expected, accepted.stdout.decode())
        self.assert_refused(run_with(limit + 1), message)

    def test_record_size(self) -> None:
        for command in ("logcrunch count long.log", "cat long.log | logcrunch count"):

            def count_lines(size: int, command: str = command) -> Result:
                self.write("long.log", b"a\n" * 4 + b"x" * (size - 1) + b"\nb\n")
                return shell(command, self.folder)

            with self.subTest(command=command):
                self.assert_boundary(count_lines, RECORD_BYTES, "6\n", "limit of 256 MiB")

    def test_json_element_size(self) -> None:
        def count_elements(size: int) -> Result:
            element = b'{"a":"' + b"x" * (size - len(b'{"a":""}\n')) + b'"}'
            return run("count", self.write("in.json", b"[\n" + b"{},\n" * 4 + element + b"\n]\n"))

        self.assert_boundary(count_elements, RECORD_BYTES, "5\n", "limit of 256 MiB")

    def test_configuration_file_size(self) -> None:
        def read_log(size: int) -> Result:
            config = self.write("nginx.conf", b"log_format a '$remote_addr $status';".ljust(size))
            return run("top", "status", "--format", f"nginx:@{config}", stdin=b"192.0.2.1 200\n")

        self.assert_boundary(read_log, CONFIG_BYTES, "200\t1\n", "at most 64 MiB")

    def test_nesting_of_a_query(self) -> None:
        for prefix, operand, suffix, expected in (
            ("lower(", "line", ")", "a"),
            ("(", "line", ")", "A"),
            ("not ", "NF=1", "", "true"),
            ("-", "NF", "", "1"),
            ("", "NF", "+1", "201"),
        ):

            def run_query(depth: int, parts: tuple[str, ...] = (prefix, operand, suffix)) -> Result:
                return run("top", f" {parts[0] * depth}{parts[1]}{parts[2] * depth}", stdin=b"A\n")

            with self.subTest(prefix=prefix, suffix=suffix):
                self.assert_boundary(run_query, NESTING, f"{expected}\t1\n", "more than 200 deep")
                self.assert_refused(run_query(15_000), "more than 200 deep")

    def test_number_of_stages(self) -> None:
        def run_stages(count: int) -> Result:
            return run("stats", "count as n" + " | max(n) as n" * (count - 1), stdin=b"A\n")

        self.assert_boundary(run_stages, NESTING, "1\n", "at most 200 stages")

    def test_expansion_of_definitions(self) -> None:
        # Each definition doubles the expanded query, which passes 100,000 terms at the 15th.
        def run_definitions(count: int) -> Result:
            lets = [f"--let=v{step + 1}=v{step}+v{step}" for step in range(count)]
            return run("top", f"v{count}", "--let=v0=NF", *lets, stdin=b"A\n")

        self.assert_boundary(run_definitions, 14, f"{2**14}\t1\n", "--let definitions are expanded")
        self.assert_refused(run_definitions(60), "--let definitions are expanded")

    def test_nesting_of_a_pattern(self) -> None:
        for dialect, message in (("-E", "more than 200 deep"), ("-P", "too deeply nested")):

            def run_grep(depth: int, dialect: str = dialect) -> Result:
                return run("grep", dialect, "(" * depth + "A" + ")" * depth, stdin=b"A\n")

            with self.subTest(dialect=dialect):
                self.assert_boundary(run_grep, NESTING, "A\n", message)

    def test_optional_parts_of_a_pattern(self) -> None:
        def run_grep(count: int) -> Result:  # The repetition is itself one part.
            return run("grep", "-E", f"AB{{0,{count - 1}}}", stdin=b"A\n")

        self.assert_boundary(run_grep, OPTIONAL_PARTS, "A\n", "use smaller repeat counts")

    def test_nesting_of_a_json_record(self) -> None:
        def make_record(depth: int) -> bytes:
            return b'{"deep":' + b"[" * (depth - 1) + b"]" * (depth - 1) + b',"n":1}\n'

        log = self.write("in.log", b"".join(map(make_record, (2, NESTING, NESTING + 1, 10**6))))
        result = run("stats", "sum(n)", log)
        self.assertEqual((0, b"2\n"), (result.returncode, result.stdout))
        self.assertIn(f"2 unparsed lines, the first at {log}:3", result.stderr.decode())

    def test_number_of_patterns(self) -> None:
        def count_matches(count: int) -> Result:
            patterns = self.write("patterns", b"".join(b"p%d\n" % n for n in range(count)))
            return run("grep", "-cFxf", patterns, stdin=b"a\np999999\n")

        self.assert_boundary(count_matches, PATTERNS, "1\n", "more than 1000000 patterns")

    def test_number_of_timeline_buckets(self) -> None:
        def count_rows(count: int) -> Result:
            self.write("in.log", make_timed_log(0, count - 1))
            return shell("logcrunch timeline --every 1s in.log | wc -l", self.folder)

        self.assert_boundary(count_rows, TIMELINE_BUCKETS, "1000000\n", "at most 1,000,000 rows")

    def test_number_of_compared_buckets(self) -> None:
        def compare(count: int) -> Result:
            log = make_timed_log(0, 600 + count - 1)
            return run("compare", "--every", "1s", "--at", "2026-01-01T00:10:00Z", stdin=log)

        self.assert_boundary(compare, COMPARE_BUCKETS, "", "more than 25000 buckets")

    def test_number_of_pivot_values(self) -> None:
        def pivot(count: int) -> Result:
            log = b"".join(b"a %d\n" % number for number in range(count))
            return run("stats", "count by $1, $2", "--pivot", "$2", stdin=log)

        self.assert_boundary(pivot, PIVOT_VALUES, "a" + "\t1" * PIVOT_VALUES + "\n", "10000 values")

    def test_number_of_pivot_cells(self) -> None:
        # 50,000,000 cells would take 800 MB, so only the refusal of one more row is tested.
        log = b"".join(b"%d %d\n" % (number % 5001, number) for number in range(9_999))
        result = run("stats", "count by $1, $2", "--pivot", "$2", stdin=log)
        self.assert_refused(result, "5001 rows of 10000 columns", "limit of 50000000 cells")

    def test_number_of_threads(self) -> None:
        self.assert_boundary(
            lambda count: run("count", f"-j{count}", stdin=b"a\n"), THREADS, "1\n", "1024"
        )

    def test_digits_of_a_number(self) -> None:
        def add(total: int) -> Result:
            return run("stats", "sum($1)", stdin=b"%d\n1\n" % (total - 1))

        self.assert_boundary(add, 10**DIGITS - 1, "9" * DIGITS + "\n", "more than 28 digits")


class Resources(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.log = self.write("in.log", b"".join(b"key-%020d a\n" % n for n in range(1_500_000)))

    def test_memory_follows_the_groups_and_not_the_input(self) -> None:
        arguments = ["stats", "count, p99(NF) by $2", "--memory", "32MB", "-j2", self.log]
        answer = output(*arguments, env={"TMPDIR": "/nonexistent"})  # A spill would fail.
        self.assertEqual("a\t1500000\t2\n", answer)

    @unittest.skipIf(SANITIZED, "the sanitizers reserve terabytes of address space")
    def test_the_memory_budget_follows_the_address_space_limit(self) -> None:
        for megabytes in (150, 250, 400, 4000):
            with self.subTest(megabytes=megabytes):
                limit = limiting(resource.RLIMIT_AS, megabytes << 20)
                result = output("stats", "distinct($1)", "-j2", self.log, preexec_fn=limit)
                self.assertEqual("1500000\n", result)

    @unittest.skipIf(SANITIZED, "the sanitizers reserve terabytes of address space")
    def test_no_allocation_or_thread_failure_ends_in_a_signal(self) -> None:
        # The URLs alone exceed each limit, and --memory prevents a spill.
        line = b'192.0.2.1 - - [04/Mar/2024:10:%02d:00 +0000] "GET /%0700d HTTP/1.1" 200 1\n'
        log = self.write("urls.log", b"".join(line % (n % 60, n) for n in range(200_000)))
        commands = [["timeline", "count by url", "-n5"], ["filter", "--sort", "url"]]
        for megabytes, threads, command in itertools.product((48, 64, 90, 128), (2, 64), commands):
            with self.subTest(megabytes=megabytes, threads=threads, command=command):
                limit = limiting(resource.RLIMIT_AS, megabytes << 20)
                result = run(*command, f"-j{threads}", "--memory", "10GB", log, preexec_fn=limit)
                self.assert_refused(result, "logcrunch:")

    @unittest.skipIf(SANITIZED, "the sanitizers reserve terabytes of address space")
    def test_a_file_almost_as_large_as_the_address_space(self) -> None:
        log = self.write("large.log", generate("access", 1000) * 600)
        expected = output("count-by-host", log)
        for extra_megabytes in (0, 30, 45, 60):
            with self.subTest(extra_megabytes=extra_megabytes):
                limit = limiting(resource.RLIMIT_AS, log.stat().st_size + (extra_megabytes << 20))
                self.assert_same_text(expected, output("count-by-host", "-j2", log, preexec_fn=limit))

    def test_many_threads_on_one_processor(self) -> None:
        log = generate("access", 20_000)
        one = {min(os.sched_getaffinity(0))}
        confined = output("count-by-host", "-j64", stdin=log,
                          env={"LOGCRUNCH_CHUNK_SIZE": "4096"},
                          preexec_fn=lambda: os.sched_setaffinity(0, one))
        self.assert_same_text(output("count-by-host", "-j1", stdin=log), confined)
