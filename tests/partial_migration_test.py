"""Every command's version 1 partial merges with new data, and an absent table is left out."""

import json

from support import ROOT, SAMPLES, FolderTest, output, run

STORED_DIRECTORY = ROOT / "tests/partials/version-1"
CLIENT_LIST = f"client in @{SAMPLES / 'blacklist.txt'} or not bot"
WINDOW = ["--since", "2026-05-28 10:02", "--until", "2026-05-28 10:03"]

# Release 0.2.2 wrote NAME.partial with these arguments, from this sample. Never write one again.
STORED_QUERIES = {
    "count": (["count", "-w", "status=200"], "common.log"),
    "count-each": (["count", "--each", "-i", "-e", "get", "-e", "absent"], "common.log"),
    "count-by-host": (["count-by-host"], "auth.log"),
    "top-referrers": (["top-referrers", "--site", "example.com"], "access.log"),
    "top": (["top", "$6, size", "--per", "day", "--let", "size=bucket(bytes, 1KB)"], "common.log"),
    "stats": (["stats", "count, p90(bytes) by method", "-w", CLIENT_LIST], "access.log"),
    "timeline": (["timeline", "count, distinct(client) by method"], "common.log"),
    "timeline-every": (["timeline", "--every", "2m", "--tz", "Asia/Tokyo"], "common.log"),
    "units": (
        ["top", "bucket(time, 1h), slow", "--let", "slow=duration>1s", "-w", "duration<1m"],
        "api.jsonl",
    ),
    "report-syslog": (["report", "--site", "example.com"], "auth.log"),
    "report-log4j": (["report"], "hadoop.log"),
    "why-own-fields": (["why", "status>=500", "--let", "verb=lower(method)"], "api.jsonl"),
    "why-window": (["why", *WINDOW], "api.jsonl"),
}


class Version1Partials(FolderTest):
    def test_each_partial_merges_with_a_log(self):
        for name, (arguments, sample) in STORED_QUERIES.items():
            with self.subTest(name):
                # The year of a syslog time must not depend on the file's modification time.
                command = [*arguments, "--year", "2026"]
                stored = STORED_DIRECTORY / f"{name}.partial"
                log = self.write(sample, (SAMPLES / sample).read_bytes())
                expected = output(*command, "--as", "json", SAMPLES / sample, log)
                expected = json.loads(expected)
                if name == "report-syslog":
                    # Release 0.2.2 did not read sshd's clients.
                    del expected["clients"], expected["totals"]["clients"]
                actual = output(*command, "--as", "json", stored, log)
                self.assertEqual(expected, json.loads(actual))

                upgraded = self.folder / "upgraded.partial"
                output(*command, stored, "-o", upgraded)
                self.assertNotIn(b"\tlcp1 ", upgraded.read_bytes())
                self.assertEqual(actual, output(*command, "--as", "json", upgraded, log))

    def test_own_fields_whose_names_have_since_become_standard(self):
        names = ["month", "week", "country", "os", "asset", "unit", "container", "repeat_count"]
        values = ["May", "w22", "Peru", "BeOS", "house", "kg", "box", "7"]
        log = self.write("in.json", json.dumps(dict(zip(names, values, strict=True))).encode())
        command = ["top", ", ".join(names), "--tz", "Asia/Tokyo"]
        merged = output(*command, STORED_DIRECTORY / "own-names.partial", log)
        self.assertEqual([*values, "2"], merged.split())

    def test_another_query_is_rejected(self):
        stored = STORED_DIRECTORY / "top-referrers.partial"
        self.assert_refused(run("top-referrers", stored), "another query")


class AbsentTables(FolderTest):
    def test_a_table_that_one_partial_lacks_is_left_out_with_a_notice(self):
        log = SAMPLES / "access.log"
        # The definition changes the fingerprint of the tables that read `client`, and no other.
        other = output("report", "--let", "client=lower(client)", "--as", "partial", log)
        stored = self.write("other.partial", other.encode())
        merged = self.folder / "merged.partial"
        output("report", stored, log, "-o", merged)
        for inputs in ([stored, log], [merged]):
            with self.subTest(inputs):
                result = run("report", "--as", "json", *inputs)
                panels = json.loads(result.stdout)
                self.assertIn(b"clients", result.stderr)
                self.assertNotIn("clients", panels)
                request_count = 2 * len(log.read_bytes().splitlines())
                self.assertEqual(request_count, sum(row["count"] for row in panels["status"]))
        self.assert_refused(run("report", "--strict", stored), "clients")
