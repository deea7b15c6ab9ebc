"""A stored partial opens whole, but no figure mixes values that were read by different rules."""

import json

from support import ROOT, SAMPLES, FolderTest, output, run

# Release 0.2.2 wrote version-1, and a build before the table `sources` version-2, from these logs.
LOGS = ROOT / "tests/partials/logs"
VERSION_1 = ROOT / "tests/partials/version-1"
VERSION_2 = ROOT / "tests/partials/version-2"


def read_report(*arguments):
    result = run("report", "--as", "json", *arguments)
    return json.loads(result.stdout), result.stderr.decode()


class OutdatedFields(FolderTest):
    def list_merges(self, command, stored, log):
        """Returns the inputs that hold only `stored`, and those that also hold `log`."""
        upgraded, current = self.folder / "upgraded.partial", self.folder / "current.partial"
        output(*command, stored, "-o", upgraded)
        output(*command, log, "-o", current)
        lines = (upgraded.read_bytes() + current.read_bytes()).splitlines(keepends=True)
        concatenated = self.write("both.partial", b"".join(reversed(lines)))
        return (
            [[stored], [upgraded]],
            [
                [stored, log],
                [stored, current],
                [upgraded, log],
                [current, upgraded],
                [concatenated],
            ],
        )

    def assert_left_out(self, command, stored, log, table, panel, record_count):
        unmixed_inputs, mixed_inputs = self.list_merges(command, stored, log)
        self.assertIn(panel, read_report(*command[1:], log)[0])
        for inputs in unmixed_inputs:
            self.assertNotIn("other rules", read_report(*command[1:], *inputs)[1])
        for inputs in mixed_inputs:
            with self.subTest(inputs):
                panels, notices = read_report(*command[1:], *inputs)
                self.assertNotIn(panel, panels)
                self.assertRegex(notices, f"other rules: the tables .*{table}")
                self.assertEqual(2 * record_count, next(iter(panels["totals"].values())))

    def test_clients_of_sshd(self):
        log = SAMPLES / "auth.log"
        command = ["report", "--site", "example.com", "--year", "2026"]
        record_count = len(log.read_bytes().splitlines())
        stored = VERSION_1 / "report-syslog.partial"
        self.assert_left_out(command, stored, log, "clients", "clients", record_count)

    def test_durations_after_an_access_line(self):
        stored, log = VERSION_1 / "report-request-time.partial", LOGS / "request-time.txt"
        self.assert_left_out(["report"], stored, log, "slowest", "slowest", 3)
        self.assertEqual([2, 2, 2], [r["count"] for r in read_report(stored, log)[0]["clients"]])

    def test_postgres_templates_in_a_report(self):
        stored = VERSION_1 / "report-postgres.partial"
        self.assert_left_out(["report"], stored, LOGS / "postgres.txt", "templates", "templates", 6)
        self.assertEqual(6, sum(row["count"] for row in read_report(stored)[0]["templates"]))

    def test_postgres_templates_in_a_query(self):
        command = ["top", "template"]
        unmixed_inputs, mixed_inputs = self.list_merges(
            command, VERSION_1 / "top-postgres.partial", LOGS / "postgres.txt"
        )
        for inputs in unmixed_inputs:
            text = output(*command, *inputs)
            self.assertIn("duration: <n> ms  statement: select * from a where b = <n>\t1\n", text)
            self.assertEqual(6, len(text.splitlines()))
        for inputs in mixed_inputs:
            self.assert_refused(run(*command, *inputs), "'template'", "0.2.2", "write it again")


class PartialsWithoutSources(FolderTest):
    def test_an_access_log_gives_the_same_page_without_a_notice(self):
        stored = VERSION_2 / "report-request-time.partial"
        expected = output("report", "--as", "html", LOGS / "request-time.txt")
        self.assertEqual(expected, output("report", "--as", "html", "--strict", stored))

    def test_containers_have_only_their_requests_in_every_input(self):
        stored = VERSION_2 / "report-compose.partial"
        for inputs, count in (([stored], 3), ([stored, LOGS / "compose.txt"], 6)):
            panels, notices = read_report(*inputs)
            expected = [{"container": "web-1", "count": count, "errors": 0}]
            self.assertEqual(expected, panels["containers"])
            self.assertIn("the tables sources", notices)
