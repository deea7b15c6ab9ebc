"""`compare` on generated logs, with a planted incident and with none."""

import json
import math
import random
from datetime import UTC, datetime

from incident_generator import (
    CAUSES,
    START_TIME,
    Incident,
    add_daily_variation,
    encode_log,
    generate_records,
    get_since,
)
from support import ROOT, FolderTest, output, run, shell

HOUR = 3600
DAY = 24 * HOUR


def format_time(second):
    return datetime.fromtimestamp(START_TIME + second, UTC).isoformat()


def list_changes(*arguments, records=()):
    return json.loads(output("compare", "--as", "json", *arguments, stdin=encode_log(records)))


def split_records(records, second):
    before = [record for record in records if record["time"] < START_TIME + second]
    return before, records[len(before) :]


def compute_percentile(records, percent):
    durations = sorted(record["duration"] for record in records)
    return durations[math.ceil(len(durations) * percent / 100) - 1]


class Compare(FolderTest):
    def find_cause(self, changes, kind):
        causes = [(row["change"], row["field"], row["value"]) for row in changes[:3]]
        self.assertIn(CAUSES[kind], causes)
        return changes[causes.index(CAUSES[kind])]

    def test_planted_incidents(self):
        # The span, its bucket width, the incident's start and end as fractions, and its size.
        scenarios = [
            (2400, 5, 0.5, math.inf, 3),
            (4 * HOUR, 60, 0.21, 0.4, 1),
            (4 * HOUR, 60, 0.88, math.inf, 2),
            (DAY, 300, 0.62, 0.8, 1.5),
        ]
        for kind in sorted(CAUSES.keys() - {"tail"}):
            for seed, (span, width, begin, end, size) in enumerate(scenarios):
                with self.subTest(kind=kind, seed=seed):
                    incident = Incident(kind, begin * span, end * span, size)
                    records = generate_records(seed, span, 12000, incident, seed % 2 == 1)
                    changes = list_changes(records=records)
                    since = get_since(self.find_cause(changes, kind))
                    self.assertAlmostEqual(incident.begin, since, delta=2 * width)
                    self.assertLessEqual(len(changes), 3, changes)

    def assert_percentiles(self, row, records, begin):
        for column, part in zip(("before", "after"), split_records(records, begin), strict=True):
            exact = compute_percentile(part, row["percentile"])
            self.assertLessEqual(row[column], exact)
            self.assertGreater(row[column], exact * 0.875)

    def test_slow_tail_that_hardly_moves_the_mean(self):
        begin = 2 * HOUR
        records = generate_records(6, 4 * HOUR, 60000, Incident("tail", begin))
        row = self.find_cause(list_changes(records=records), "tail")
        # Only one request a minute is slow.
        self.assertAlmostEqual(begin, get_since(row), delta=600)
        row = self.find_cause(list_changes("--at", format_time(begin), records=records), "tail")
        self.assertEqual(99, row["percentile"])
        self.assert_percentiles(row, [r for r in records if r["path"] == "/checkout"], begin)

    def test_slower_median_with_an_unchanged_tail(self):
        records = generate_records(7, 2 * HOUR, 6000)
        for index, record in enumerate(records):
            is_late = record["time"] >= START_TIME + HOUR
            record["duration"] = 2.1 if index % 50 == 0 else 0.33 if is_late else 0.011
        [row] = list_changes("--at", format_time(HOUR), records=records)
        self.assertEqual(("latency", 50), (row["change"], row["percentile"]))
        self.assert_percentiles(row, records, HOUR)

    def test_order_threads_and_spilling_do_not_matter(self):
        records = generate_records(8, DAY, 30000, Incident("errors", 15 * HOUR))
        expected = list_changes(records=records)
        self.find_cause(expected, "errors")
        random.Random(8).shuffle(records)
        for options in (["-j", "1"], ["-j", "3"], ["-j", "2", "--memory", "1MB"]):
            self.assertEqual(expected, list_changes(*options, records=records))

    def test_partial_with_three_duration_bands_in_a_decade(self):
        # Version 0.3.0 wrote it from 90 requests in two minutes: all took 0.03 s, and 9 failed.
        partial = ROOT / "tests/partials/compare-coarse-bands.partial"
        records = [
            {"time": START_TIME + 120 + index, "status": 503 if index % 4 else 200, "duration": 4}
            for index in range(120)
        ]
        changes = list_changes("--baseline", partial, records=records)
        self.assertEqual(
            [("errors", 0.1, 0.75), ("latency", 0.028, 4)],
            [(row["change"], row["before"], row["after"]) for row in changes],
        )

    def test_logs_without_an_incident(self):
        spans = [HOUR, 6 * HOUR, DAY, 3 * DAY, 9 * DAY]
        false_positives = {}
        for seed in range(100):
            span = spans[seed % len(spans)]
            records = generate_records(seed, span, 4000, has_services=seed % 2 == 1)
            arguments = ["--at", format_time(span // 2)] if seed % 4 == 3 else []
            if changes := list_changes(*arguments, records=records):
                false_positives[seed] = changes
        self.assertLessEqual(len(false_positives), 1, false_positives)

    def test_daily_variation_of_latency_and_errors(self):
        for seed in range(8):
            with self.subTest(seed=seed):
                records = generate_records(seed, DAY, 12000)
                add_daily_variation(seed, records)
                self.assertEqual([], list_changes(records=records))
        records = generate_records(8, DAY, 12000, Incident("latency", 14 * HOUR, size=0.4))
        add_daily_variation(8, records)
        self.find_cause(list_changes(records=records), "latency")

    def test_at_gives_exact_rates_for_an_unaligned_time(self):
        begin = 2 * HOUR + 17
        records = generate_records(1, 4 * HOUR, 8000, Incident("errors", begin))
        row = self.find_cause(list_changes("--at", format_time(begin), records=records), "errors")
        for column, part in zip(("before", "after"), split_records(records, begin), strict=True):
            failures = [r["status"] == 503 for r in part if r["upstream"] == "10.0.3.7"]
            self.assertAlmostEqual(sum(failures) / len(failures), row[column], places=5)

    def test_against_the_previous_day(self):
        begin = DAY + 5 * HOUR
        window = ["--since", format_time(begin), "--until", format_time(begin + 4 * HOUR)]
        for kind in ("latency", "flood"):
            records = generate_records(2, 2 * DAY, 15000, Incident(kind, begin))
            self.find_cause(list_changes(*window, "--against", "1d", records=records), kind)
        records = generate_records(2, 2 * DAY, 15000)
        self.assertEqual([], list_changes(*window, "--against", "1d", records=records))

    def test_baseline_as_a_log_or_a_partial(self):
        records = generate_records(3, 4 * HOUR, 8000, Incident("new", 3 * HOUR))
        before, after = split_records(records, 3 * HOUR)
        old_log = self.write("old.jsonl", encode_log(before))
        partial = self.folder / "old.partial"
        output("compare", old_log, "-o", partial)
        changes = list_changes("--baseline", old_log, records=after)
        expected_count = sum(record["message"].startswith("pool") for record in after)
        self.assertEqual(expected_count, self.find_cause(changes, "new")["after"])
        self.assertEqual(changes, list_changes("--baseline", partial, records=after))
        self.assertEqual(list_changes(records=records), list_changes(partial, "-", records=after))

    def test_baseline_without_times(self):
        old_log = self.write("old.txt", b"compiled unit 7\n" * 200)
        new_log = self.write("new.txt", b"compiled unit 8\n" * 200 + b"link 3 failed\n" * 40)
        expected = "new\tpattern\tlink <n> failed\t0\t40\t-\t-\t-\n"
        self.assertEqual(expected, output("compare", "--baseline", old_log, new_log))

    def test_the_first_symptom_leads_in_a_directory_of_mixed_formats(self):
        records = generate_records(4, 4 * HOUR, 9000, has_services=True)
        onsets = {"db": 2 * HOUR, "api": 2 * HOUR + 300, "web": 2 * HOUR + 600}
        for index, record in enumerate(records):
            if record["time"] - START_TIME >= onsets[record["service"]] and index % 2 == 0:
                record["status"] = 503
        pairs = (
            " ".join(f"{key}={json.dumps(value)}" for key, value in record.items()) + "\n"
            for record in records
            if record["service"] == "db"
        )
        self.write("logs/db.log", "".join(pairs).encode())
        self.write("logs/front.log", encode_log(r for r in records if r["service"] != "db"))
        changes = list_changes(self.folder / "logs")
        self.assertEqual([None, "db", "api", "web"], [row["value"] for row in changes])

    def test_printed_command_lists_the_records(self):
        records = generate_records(5, HOUR, 6000, Incident("new", HOUR / 2))
        self.write("it's $x.jsonl", encode_log(records))
        script = "logcrunch compare -w method=GET --as table *.jsonl | grep '^logcrunch' | bash"
        expected = [r for r in records if r["message"].startswith("pool") and r["method"] == "GET"]
        self.assertEqual(encode_log(expected), shell(script, self.folder).stdout)

    def test_a_definition_with_several_values(self):
        records = generate_records(3, 4 * HOUR, 4000, Incident("release", 2 * HOUR, size=2))
        changes = list_changes("--let", "word=words(version)", records=records)
        self.find_cause(changes, "release")

    def test_conflicting_options(self):
        self.assert_refused(run("compare", "--span", "1h"), "--span needs --at")
        self.assert_refused(run("compare", "--against", "1d"), "--against needs --since")
        self.assert_refused(run("compare", "--at", "1h", "--baseline", "x"), "only one of")
        self.assert_refused(run("compare", stdin=b"no time\n"), "no record has a time")
