"""`compare` on the logs of containers, whose services each write another format."""

import json
import math
from collections import defaultdict
from datetime import UTC, datetime

from incident_generator import START_TIME, Incident, generate_records, get_since
from support import FolderTest, output, shell

SPAN = 4 * 3600
BUCKET_WIDTH = 60


def format_time(record, pattern="%Y-%m-%dT%H:%M:%S.%f000Z"):
    return datetime.fromtimestamp(record["time"], UTC).strftime(pattern)


def format_payload(record):
    """`web` writes an access log with durations, `api` JSON, and `db` logfmt without a time."""
    if record["service"] == "web":
        return (
            f"{record['client']} - - [{format_time(record, '%d/%b/%Y:%H:%M:%S +0000')}] "
            f'"{record["method"]} {record["path"]} HTTP/1.1" {record["status"]} 512 "-" "curl/8" '
            f"rt={record['duration']:.3f}"
        )
    if record["service"] == "api":
        return json.dumps({key: value for key, value in record.items() if key != "service"})
    level = "error" if record["status"] == 503 else "info"
    return f'level={level} msg="{record["message"]}" duration={record["duration"]}s'


def format_cri(record):
    service = record["service"]
    # A rollout replaces each pod, which is not an incident.
    pod = f"{service}-{'6d4b9' if record['time'] < START_TIME + SPAN * 0.3 else '7f8c5'}"
    pod = record.get("pod", pod)
    path = f"shop_{pod}_0b7e6c1a-52d3-4f6e-9a70-3c1d2e4f5a6b/{service}/0.log"
    return path, f"{format_time(record)} stdout F {format_payload(record)}"


def format_docker(record):
    name = record["service"].encode().hex().ljust(64, "f")
    line = {"log": format_payload(record) + "\n", "stream": "stdout", "time": format_time(record)}
    return f"{name}/{name}-json.log", json.dumps(line, separators=(",", ":"))


def format_compose(record):
    prefix = f"{record['service']}-1".ljust(7)
    return "compose.log", f"{prefix}| {format_time(record)} {format_payload(record)}"


def format_plain(record):
    """Only the path names the service. logfmt needs a time of its own here."""
    time = f"time={format_time(record)} " if record["service"] == "db" else ""
    return f"{record['service']}.log", time + format_payload(record)


def plant_incident(records, kind, service, begin):
    for index, record in enumerate(records):
        if record["service"] != service or record["time"] < START_TIME + begin:
            continue
        if kind == "errors" and index % 4 == 0:
            record["status"] = 503
        elif kind == "latency":
            record["duration"] = round(record["duration"] * 8, 4)
        elif kind == "new" and index % 3 == 0:
            record["message"] = f"pool exhausted after {index} ms"
        elif kind == "gone":
            record["time"] = math.inf
    return [record for record in records if record["time"] < math.inf]


class CompareEnvelopes(FolderTest):
    def write_logs(self, name, format_record, records):
        lines_by_path = defaultdict(list)
        for record in records:
            path, line = format_record(record)
            lines_by_path[path].append(line + "\n")
        for path, lines in lines_by_path.items():
            self.write(f"{name}/{path}", "".join(lines).encode())
        return self.folder / name

    def list_changes(self, name, format_record, records):
        directory = self.write_logs(name, format_record, records)
        return json.loads(output("compare", "--as", "json", directory))

    def check_incidents(self, format_record, field, get_source_text):
        self.assertEqual([], self.list_changes("no-incident", format_record, self.generate(0)))
        incidents = [("errors", "web"), ("errors", "api"), ("errors", "db"), ("latency", "web")]
        incidents += [("latency", "db"), ("new", "api"), ("new", "db"), ("gone", "api")]
        for seed, (kind, service) in enumerate(incidents):
            with self.subTest(kind=kind, service=service):
                begin = SPAN * (0.45 + 0.05 * seed)
                records = plant_incident(self.generate(seed), kind, service, begin)
                changes = self.list_changes(f"{kind}-{service}", format_record, records)
                expected = (kind, field, get_source_text(service))
                if kind == "new":
                    expected = (kind, "pattern", "pool exhausted after <n> ms")
                causes = [
                    row
                    for row in changes[:3]
                    if (row["change"], row["field"]) == expected[:2] and expected[2] in row["value"]
                ]
                self.assertEqual(1, len(causes), changes)
                self.assertAlmostEqual(begin, get_since(causes[0]), delta=2 * BUCKET_WIDTH)
                self.assertLessEqual(len(changes), 3, changes)

    @staticmethod
    def generate(seed):
        return generate_records(seed, SPAN, 9000, has_services=True)

    def test_kubernetes_pods(self):
        self.check_incidents(format_cri, "container", str)

    def test_docker_json_files(self):
        self.check_incidents(format_docker, "container", lambda service: service.encode().hex())

    def test_compose_logs(self):
        self.check_incidents(format_compose, "container", str)

    def test_a_file_is_named_rather_than_a_value_that_only_it_has(self):
        records = plant_incident(self.generate(1), "errors", "api", SPAN / 2)
        changes = self.list_changes("plain", format_plain, records)
        expected = [(None, None), ("file", str(self.folder / "plain/api.log"))]
        self.assertEqual(expected, [(row["field"], row["value"]) for row in changes])

    def test_a_pod_that_fails_from_its_start(self):
        records = self.generate(2)
        for index, record in enumerate(records):
            if (
                record["service"] == "db"
                and record["time"] >= START_TIME + SPAN / 2
                and index % 3 == 0
            ):
                record |= {"pod": "db-canary", "status": 503 if index % 2 else 200}
        row = self.list_changes("canary", format_cri, records)[1]
        self.assertEqual(
            ("errors", "pod", "db-canary"), (row["change"], row["field"], row["value"])
        )
        self.assertAlmostEqual(SPAN / 2, get_since(row), delta=2 * BUCKET_WIDTH)

    def check_payload_has_no_pattern(self, earlier_payload, later_payload, expected_field):
        def format_record(record):
            payload = later_payload if record["time"] >= START_TIME + SPAN / 2 else earlier_payload
            time = format_time(record, "%d/%b/%Y:%H:%M:%S +0000")
            return "0.log", f"{format_time(record)} stdout F {payload.replace('TIME', time)}"

        records = generate_records(3, SPAN, 1000)
        self.assertEqual([], self.list_changes("logs", format_record, records))
        since = format_time({"time": START_TIME + SPAN / 2})
        findings = json.loads(output("why", "--since", since, "--as", "json", self.folder / "logs"))
        self.assertEqual([expected_field], [row["field"] for row in findings])

    def test_an_access_payload_is_not_a_message(self):
        line = '192.0.2.1 - - [TIME] "GET / HTTP/1.1" 200 5 "{}" "-"'
        self.check_payload_has_no_pattern(line.format("-"), line.format("/a"), "referrer")

    def test_a_json_payload_is_not_a_message(self):
        self.check_payload_has_no_pattern('{"status":200}', '{"status":200,"bytes":5}', "bytes")

    def test_printed_command_lists_the_records_of_a_payload_field(self):
        incident = Incident("errors", SPAN / 2, size=2)
        records = generate_records(9, SPAN, 9000, incident, has_services=True)
        records = [record for record in records if record["service"] == "api"]
        self.write_logs("pods", format_cri, records)
        script = "logcrunch compare --as table pods | grep '^logcrunch' | bash"
        expected = [
            format_cri(record)[1]
            for record in records
            if (record["status"], record["upstream"]) == (503, "10.0.3.7")
            and record["time"] >= START_TIME + incident.begin
        ]
        self.assertEqual(expected, shell(script, self.folder).stdout.decode().splitlines())
