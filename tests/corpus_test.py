"""Real logs, against figures that awk gives and against Filebeat's expected results."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from support import FolderTest, corpus, output, rows, run


class ApacheLogs(FolderTest):
    log: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.log = corpus() / "elastic-examples/apache_logs"

    def ask(self, *arguments: str) -> list[list[str]]:
        return rows(output(*arguments, "--strict", self.log))

    def test_clients(self) -> None:
        clients = self.ask("count-by-host")
        self.assertEqual(1753, len(clients))
        leaders = [["66.249.73.135", "482"], ["46.105.14.53", "364"], ["130.237.218.86", "357"]]
        self.assertEqual(leaders, clients[:3])

    def test_totals_include_the_line_that_is_cut_off(self) -> None:
        totals = "count, count(status=200), count(status=404), count(referrer='-'), sum(bytes)"
        expected = ["10000", "9126", "213", "4073", "2747282740"]
        self.assertEqual([expected], self.ask("stats", totals))

    def test_referrers(self) -> None:
        self.assertEqual("689", self.ask("top-referrers")[0][1])


# Our fields, each with Filebeat's names for it.
FILEBEAT_NAMES = {
    "client": ["source.address"],
    "status": ["http.response.status_code"],
    "bytes": ["http.response.body.bytes", "http.response.bytes"],
    "method": ["http.request.method"],
    "url": ["url.original"],
    "path": ["url.path"],
    "level": ["log.level"],
    "process": ["process.name"],
    "time": ["@timestamp"],
}

# Where we differ on purpose: our value, by file, record number and field.
DELIBERATE = {
    # From a list of addresses Filebeat picks the first public one, which the client can forge. We
    # take the address after the list if there is one, and otherwise the first.
    ("nginx-access/test.log", 3, "client"): "10.0.0.2",
    ("nginx-access/test.log", 5, "client"): "10.2.1.185",
    ("nginx-access/test.log", 6, "client"): "10.2.2.121",
    ("nginx-access/test-with-host.log", 3, "client"): "10.0.0.2",
    ("nginx-access/test-with-host.log", 5, "client"): "10.2.1.185",
    ("nginx-access/test-with-host.log", 6, "client"): "10.2.2.121",
    # This address was pasted in as a Markdown link. Filebeat unwraps it; we print what is there.
    ("iis-access/test-iis-7.5.log", 1, "client"): "[10.100.118.31](http://10.100.118.31)",
}

# The last two lines of this log have fewer columns than the #Fields above them. Filebeat ignores
# that header and tries layouts until one fits; we do not guess, and report the lines.
UNPARSED_AT_END = {"iis-access/test.log": 2}


def expected_fields(event: dict[str, Any]) -> dict[str, Any]:
    fields = {
        name: event[theirs]
        for name, choices in FILEBEAT_NAMES.items()
        for theirs in choices
        if theirs in event
    }
    if fields.get("client") == "":  # Its ingress module has the address only in this list.
        fields["client"] = event["nginx.ingress_controller.remote_ip_list"][0]
    if "process" in fields:  # It takes launchd's "[1] (job)" for part of the name.
        fields["process"] = fields["process"].partition("[")[0]
    return fields


def comparable(name: str, value: Any) -> Any:
    if value is None:
        return None
    if name == "time":  # Filebeat keeps only milliseconds.
        time = datetime.fromisoformat(value.replace("Z", "+00:00"))
        return time.replace(microsecond=time.microsecond // 1000 * 1000)
    return str(value).lower() if name == "method" else str(value)  # It lowers some methods.


class Filebeat(FolderTest):
    beats: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.beats = corpus() / "beats"

    def check_log(self, name: str) -> None:
        events = json.loads((self.beats / f"{name}-expected.json").read_text(encoding="utf-8"))
        expected = [expected_fields(event) for event in events]
        columns = ",".join(sorted({field for fields in expected for field in fields}))
        # Filebeat read times without a zone as -02:00, except those of IIS, which are UTC.
        zone = [] if name.startswith("iis") else ["--input-tz=-02:00"]
        result = run("filter", "--select", columns, "--as", "jsonl", *zone, self.beats / name)
        self.assertEqual(0, result.returncode)
        if unparsed := UNPARSED_AT_END.get(name):
            self.assertIn(f"{unparsed} unparsed lines", result.stderr.decode())
            del expected[-unparsed:]
        else:
            self.assertEqual(b"", result.stderr)
        records = [json.loads(line) for line in result.stdout.splitlines()]
        self.assertEqual(len(expected), min(len(records), 100))  # It lists at most 100.
        for number, (fields, record) in enumerate(zip(expected, records), 1):
            for field, value in fields.items():
                wanted = DELIBERATE.get((name, number, field), value)
                with self.subTest(name, record=number, field=field):
                    self.assertEqual(comparable(field, wanted), comparable(field, record[field]))

    def test_every_log(self) -> None:
        logs = sorted(self.beats.glob("*/*.log"))
        self.assertTrue(logs)
        for log in logs:
            name = str(log.relative_to(self.beats))
            with self.subTest(name):
                self.check_log(name)
