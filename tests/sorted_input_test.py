"""--sorted selects the records that a model selects, reads less, and reports disorder."""

import gzip
import io
import json
import os
import re
import tarfile
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from zoneinfo import ZoneInfo

from support import FolderTest, Result, output, run

START = datetime(2025, 12, 31, 12, tzinfo=UTC)
RECORD_COUNT = 6_000
PADDING = "p" * 60
SMALL_CHUNKS = {"LOGCRUNCH_CHUNK_SIZE": "8192"}

# Takes the number of a record, its time and a random generator, and returns its lines.
Writer = Callable[[int, datetime, Random], str]


def write_access(number, time, _random):
    return (
        f'10.0.0.1 - - [{time:%d/%b/%Y:%H:%M:%S %z}] "GET /id{number}/{PADDING} HTTP/1.1" 200 5\n'
    )


def write_json(number, time, _random):
    return json.dumps({"time": time.isoformat(), "message": f"id{number} {PADDING}"}) + "\n"


def write_syslog(number, time, _random):
    return f"{time:%b %e %H:%M:%S} host app[1]: id{number} {PADDING}\n"


def write_log4j(number, time, random):
    frame_count = random.choices([0, 3, 900], [900, 99, 1])[0]
    trace = "\tat com.example.Main.run(Main.java:1)\n" * frame_count
    return f"{time:%Y-%m-%d %H:%M:%S},000 [main] INFO app.Main - id{number} {PADDING}\n{trace}"


def write_csv(number, time, _random):
    return ("" if number else "time,message\n") + f"{time.isoformat()},id{number} {PADDING}\n"


def write_quoted_csv(number, time, random):
    """After the sample, some cells hold lines that look like rows of other times."""
    if number < 1_000 or random.random() > 0.01:
        return write_csv(number, time, random)
    rows = f"{START.year + random.choice([-1, 2])}-01-01T00:00:00Z,quoted\n" * 400
    return f'{time.isoformat()},"id{number}\n{rows}"\n'


def write_w3c(number, time, _random):
    """The order of the columns changes every 1,000 records."""
    cells = {"date": f"{time:%F}", "time": f"{time:%T}", "cs-uri-stem": f"/id{number}/{PADDING}#x"}
    names = list(cells)[:: -1 if number // 1_000 % 2 else 1]
    header = "" if number % 1_000 else f"#Fields: {' '.join(names)}\n"
    return header + " ".join(cells[name] for name in names) + "\n"


def write_cri(number, time, random):
    """Long lines are split into pieces, and stack traces span several lines."""
    prefix = f"{time:%Y-%m-%dT%H:%M:%S}.000000000Z stdout"
    head, *trace = write_log4j(number, time, random).splitlines()
    pieces = [f"{prefix} P {head[:40]}\n", f"{prefix} F {head[40:]}\n"]
    first = "".join(pieces) if random.random() < 0.2 else f"{prefix} F {head}\n"
    return first + "".join(f"{prefix} F {line}\n" for line in trace)


WRITERS = [
    *(write_access, write_json, write_syslog, write_log4j),
    *(write_csv, write_quoted_csv, write_w3c, write_cri),
]


def make_times(random: Random, max_delay: int = 300) -> list[datetime]:
    """Returns times over 33 hours, each at most `max_delay` seconds before an earlier one."""
    delays = (random.choice([0, 0, 0, max_delay]) for _ in range(RECORD_COUNT))
    return [START + timedelta(seconds=n // 4 * 80 - delay) for n, delay in enumerate(delays)]


def make_log(writer: Writer, times: list[datetime], first_number: int = 0) -> bytes:
    random = Random(2)
    return "".join(writer(n, time, random) for n, time in enumerate(times, first_number)).encode()


def get_read_size(result: Result) -> int:
    return int(re.search(rb"bytes +(\d+)", result.stderr)[1])


def get_numbers(result: Result) -> list[int]:
    return [int(number) for number in re.findall(rb"id(\d+)", result.stdout)]


class SortedInputTest(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.times = make_times(Random(1))

    def write_log(self, content: bytes, name: str = "app.log") -> Path:
        path = self.write(name, content)
        os.utime(path, (0, (START + timedelta(days=3)).timestamp()))
        return path

    def run_range(self, since, until, *arguments, times=None, **options) -> Result:
        """Checks the selected records against the model, and returns the result."""
        bounds = [f"--{name}={time.isoformat()}" for name, time in
                  (("since", since), ("until", until)) if time]  # fmt: skip
        result = run("filter", "--sorted", "--stats", *bounds, *arguments, **options)
        self.assertEqual(0, result.returncode, result.stderr)
        expected = [
            number
            for number, time in enumerate(times or self.times)
            if (not since or time >= since) and (not until or time < until)
        ]
        self.assertTrue(expected == get_numbers(result), f"wrong records for {bounds}")
        self.assertNotIn(b"unparsed line", result.stderr)
        full_scan = run("filter", *bounds, *arguments, **options)
        self.assertTrue(full_scan.stdout == result.stdout, f"wrong text for {bounds}")
        return result

    def test_random_ranges(self) -> None:
        random = Random(3)
        for writer in WRITERS:
            log = make_log(writer, self.times)
            path = self.write_log(log)
            for _ in range(6):
                since, until = sorted(random.sample(self.times, 2))
                bounds = random.choice([(since, until), (since, None), (None, until)])
                with self.subTest(writer.__name__, bounds=bounds):
                    threads = random.choice(["-j1", "-j3"])
                    self.run_range(*bounds, path, threads, env=random.choice([{}, SMALL_CHUNKS]))
            with self.subTest(writer.__name__, bounds="narrow"):
                result = self.run_range(
                    self.times[4_500], self.times[4_600], path, env=SMALL_CHUNKS
                )
                self.assertLess(get_read_size(result), len(log) / 4)

    def test_ranges_outside_the_log(self) -> None:
        path = self.write_log(make_log(write_w3c, self.times))
        self.run_range(START + timedelta(days=2), None, path)
        self.run_range(None, START - timedelta(days=2), path)

    def test_crlf_and_leading_filler(self) -> None:
        log = make_log(write_quoted_csv, self.times).replace(b"\n", b"\r\n")
        self.run_range(self.times[5_000], None, self.write_log(b"\0" * 99 + b"\xef\xbb\xbf" + log))

    def test_streams_end_at_until(self) -> None:
        log = make_log(write_access, self.times)
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            tar.add(self.write_log(log), "app.log")
        inputs = [
            self.write("a.gz", gzip.compress(log, 1)),
            self.write("a.tar", archive.getvalue()),
        ]
        for operand in (*inputs, "-"):
            with self.subTest(operand):
                result = self.run_range(None, self.times[500], operand, stdin=log, env=SMALL_CHUNKS)
                self.assertLess(get_read_size(result), len(log) / 4)

    def test_rotated_files(self) -> None:
        for names in (
            ["a.log.10.gz", "a.log.2.gz", "a.log"],
            ["b.log-20251231.gz", "b.log-20260101.gz", "b.log"],
            ["c-2025-12-31.log.gz", "c-2026-01-01.log.gz", "c.log.gz"],
        ):
            logs = [make_log(write_json, self.times[n : n + 2_000], n) for n in (0, 2_000, 4_000)]
            paths = [
                self.write(name, gzip.compress(log, 1) if name.endswith(".gz") else log)
                for name, log in zip(names, logs, strict=True)
            ]
            for first in (1_990, 2_000, 2_010, 3_995):
                self.run_range(self.times[first], None, *paths, env=SMALL_CHUNKS)
            result = self.run_range(self.times[4_100], None, *paths, env=SMALL_CHUNKS)
            self.assertLess(get_read_size(result), len(logs[2]) * 1.2)

    def test_concurrent_logs_are_not_generations(self) -> None:
        since = self.times[5_000]
        for name, first in (("worker.log", 0), ("shard", 1_000)):
            logs = (make_log(write_access, times) for times in (self.times, self.times[first:]))
            paths = [
                self.write(f"{name}.{number}.gz", gzip.compress(log, 1))
                for number, log in zip((2, 1), logs, strict=True)
            ]
            count = output("count", "--sorted", "--since", since.isoformat(), *paths)
            self.assertEqual(2 * sum(time >= since for time in self.times), int(count))

    def test_repeated_hour(self) -> None:
        """Both passes of the hour that the end of summer time repeats are read as the first."""
        start, zone = datetime(2025, 10, 25, 22, tzinfo=UTC), ZoneInfo("Europe/Berlin")
        local = [(start + timedelta(seconds=3 * n)).astimezone(zone) for n in range(RECORD_COUNT)]
        times = [time.replace(fold=0).astimezone(UTC) for time in local]
        path = self.write_log(make_log(write_log4j, local))
        for minutes in (125, 150, 175):
            bound = start + timedelta(minutes=minutes)
            for bounds in ((bound, None), (None, bound)):
                options = {"times": times, "env": SMALL_CHUNKS}
                self.run_range(*bounds, path, "--input-tz", zone.key, **options)

    def test_disorder_at_the_limit(self) -> None:
        times = make_times(Random(1), max_delay=0)
        times[5_902] -= timedelta(seconds=300)
        since = times[5_000]
        self.run_range(since, None, self.write_log(make_log(write_json, times)), times=times)
        times[5_902] -= timedelta(seconds=1)
        log = make_log(write_json, times)
        path = self.write_log(log)
        late, early = (len(make_log(write_json, times[:number])) for number in (5_902, 5_900))
        message = (
            f"the record at byte {late} has the time 2026-01-01T20:41:39+00:00, more than 5 "
            f"minutes before the time 2026-01-01T20:46:40+00:00 at byte {early}"
        )
        for size in ("100", "8192", "0"):
            for operand, name in ((path, str(path)), ("-", "standard input")):
                arguments = ["count", "--sorted", "--since", since.isoformat(), operand]
                result = run(*arguments, stdin=log, env={"LOGCRUNCH_CHUNK_SIZE": size})
                self.assert_refused(result, name, message)
                self.assertEqual(b"", result.stdout)

    def test_disorder_outside_the_range(self) -> None:
        for times in (self.times[::-1], self.times * 2):
            path = self.write_log(make_log(write_access, times))
            for option in ("--since", "--until"):
                result = run("count", "--sorted", option, "2026-01-01 20:00", path)
                self.assert_refused(result, str(path), "remove --sorted")

    def test_partly_written_last_line(self) -> None:
        lines = (f"level=info msg=id{n} ts={t.timestamp():.0f}\n" for n, t in enumerate(self.times))
        path = self.write_log("".join(lines).encode() + b"level=info msg=last ts=176730000")
        self.run_range(self.times[5_000], None, path, env=SMALL_CHUNKS)

    def test_byte_offset_replaces_the_line_number(self) -> None:
        head = make_log(write_access, self.times[:5_900])
        path = self.write_log(head + b"garbage\n" + make_log(write_access, self.times[5_900:]))
        arguments = ["top", "status", "--sorted", "--since", self.times[5_800].isoformat(), path]
        self.assertIn(f"{path}: byte {len(head)} ", run(*arguments).stderr.decode())
        self.assert_refused(run(*arguments, "--strict"), f"{path}:5901:")

    def test_field_only_in_skipped_records(self) -> None:
        log = make_log(write_json, self.times).replace(b'"id3000 ', b'"", "rare": "id3000 ')
        path = self.write_log(log)
        for option, time in (("--since", self.times[5_000]), ("--until", self.times[500])):
            for operand in (path, "-"):
                arguments = ["count", "--sorted", option, time.isoformat(), operand, "-w"]
                options = {"stdin": log, "env": SMALL_CHUNKS}
                self.assertEqual("0\n", output(*arguments, "rare='x'", **options))
                self.assert_refused(run(*arguments, "absent='x'", **options), "field 'absent'")

    def test_usage_errors(self) -> None:
        self.assert_refused(run("count", "--sorted"), "--since TIME or --until TIME")
        self.assert_refused(run("filter", "--sorted", "--since", "1h", "--follow"), "--follow")
