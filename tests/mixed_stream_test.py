"""The records of a stream that mixes formats do not depend on where each format first occurs."""

import gzip
import random
from collections import Counter

from support import FolderTest, output, rows, run

SAMPLE_SIZE = 64 << 10
REQUEST_SEARCH_SIZE = 16 << 20

# Each has a format string for the message, and accepts a continuation line.
PROGRAM_RECORDS = {
    "gunicorn": "[2026-05-28 10:00:00 +0000] [7] [ERROR] {}",
    "nginx-error": "2026/05/28 10:00:00 [error] 7#7: {}",
    "apache-error": "[Thu May 28 10:00:00.120331 2026] [core:error] [pid 7] {}",
    "klog": "E0528 10:00:00.123456       7 main.go:13] {}",
    "php-fpm": "[28-May-2026 10:00:00] ERROR: {}",
}


def make_request(number: int) -> str:
    time = "28/May/2026:10:00:01 +0000"
    return f'192.0.2.{number % 3} - - [{time}] "GET /{number % 2} HTTP/1.1" 200 12 "-" "curl/8"\n'


class LateFormats(FolderTest):
    def test_any_order_gives_the_records_that_were_written(self) -> None:
        generator = random.Random(16)
        for program, template in PROGRAM_RECORDS.items():
            requests = [make_request(number) for number in range(1200)]
            messages = [f"failed job {n:040}" + "\n  at step" * (n % 3) for n in range(1200)]
            records = [template.format(message) + "\n" for message in messages]
            shuffled = generator.sample(requests + records, 2400)
            self.assertGreater(min(len("".join(requests)), len("".join(records))), SAMPLE_SIZE)
            orders = {
                "requests first": requests + records,
                "requests last": records + requests,
                "requests, then both": requests + shuffled,
                "records, then both": records + shuffled,
            }
            for order, lines in orders.items():
                with self.subTest(program=program, order=order):
                    self.check_stream(lines, generator)

    def check_stream(self, lines: list[str], generator: random.Random) -> None:
        text = "".join(lines).encode()
        requests = [line.split() for line in lines if line.startswith("192.")]
        records = [line for line in lines if not line.startswith("192.")]

        def run_query(*arguments: str) -> str:
            chunk_size = generator.choice([300, 30_000, 1 << 20])
            route = generator.choice(["file", "pipe", "gzip"])
            path = self.write("in.log", gzip.compress(text, 1) if route == "gzip" else text)
            return output(
                *arguments,
                "--strict",
                "-" if route == "pipe" else path,
                stdin=text,
                env={"LOGCRUNCH_CHUNK_SIZE": str(chunk_size)},
            )

        def get_counts(*arguments: str) -> dict[str, int]:
            return {key: int(count) for key, count in rows(run_query(*arguments))}

        self.assertEqual(Counter(words[0] for words in requests), get_counts("count-by-host"))
        self.assertEqual(Counter(words[6] for words in requests), get_counts("top", "path"))
        self.assertEqual(f"{len(requests)}\n", run_query("count", "-w", "status=200"))
        self.assert_same_text("".join(records), run_query("filter", "-w", "level>=error"))
        self.assert_same_text(
            "".join(record for record in records if "at step" in record),
            run_query("filter", "-e", "at step", "-w", "level>=error"),
        )

    def test_requests_past_the_search_give_the_right_count_or_an_error(self) -> None:
        record = PROGRAM_RECORDS["gunicorn"].format("x" * 1000) + "\n"
        text = record * (REQUEST_SEARCH_SIZE // len(record) + 1) + make_request(1) * 2
        log = self.write("in.log", text.encode())
        self.assertEqual("192.0.2.1\t2\n", output("count-by-host", log))
        self.assertEqual("/1\t2\n", output("top", "path", "-w", "status!=-", log))
        self.assert_refused(run("top", "path", log), "-w 'status!=-'")

    def test_a_nested_request_field_keeps_the_other_records(self) -> None:
        record = PROGRAM_RECORDS["gunicorn"] + "\n"
        log = (record.format("sent bytes=5") + record.format("idle")).encode()
        self.assertEqual("2\t5\n", output("stats", "count, sum(bytes)", stdin=log))

    def test_a_field_of_a_format_that_never_occurs_is_an_error(self) -> None:
        log = self.write("in.log", (make_request(1) * 1200).encode())
        self.assert_refused(run("top", "level", log), "no record has the field 'level'")
