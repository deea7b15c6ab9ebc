"""Every format in every envelope gives the answer of the unwrapped log."""

import json
import random
import unittest

from support import SAMPLES, FolderTest, output, rows

SEED = 1
TIME = "2026-05-28T10:00:01.123456789Z"
COMPARED_FIELDS = {
    *("client", "user", "time", "method", "url", "status", "bytes", "referrer", "agent"),
    *("duration", "level", "logger", "thread", "message", "qname"),
}
LOG4J_WITH_TRACES = [
    "2026-05-28 10:00:01,000 INFO [main] a.App: started",
    "2026-05-28 10:00:02,000 ERROR [main] a.App: failed",
    "java.lang.IllegalStateException: no funds",
    *(f"\tat a.App.run(App.java:{number})" for number in range(300)),
    "2026-05-28 10:00:03,000 WARN [main] a.App: slow",
    "\tat a.App.stop(App.java:1)",
]


def split_randomly(text, generator):
    cut_count = min(generator.choice([0, 0, 0, 1, 3]), len(text) - 1)
    offsets = [0, *sorted(generator.sample(range(1, len(text)), cut_count)), len(text)]
    return [text[start:end] for start, end in zip(offsets, offsets[1:], strict=False)]


def wrap_in_cri(line, _number, generator):
    *partial_pieces, last_piece = split_randomly(line, generator)
    wrapped = [f"{TIME} stdout P {piece}" for piece in partial_pieces]
    return "\n".join([*wrapped, f"{TIME} stdout F {last_piece}"])


def wrap_in_docker(line, _number, generator):
    pieces = split_randomly(line + "\n", generator)
    records = ({"log": piece, "stream": "stderr", "time": TIME} for piece in pieces)
    return "\n".join(json.dumps(record, separators=(",", ":")) for record in records)


def wrap_in_journal(line, _number, _generator):
    fields = {"__REALTIME_TIMESTAMP": "1779962401000000", "SYSLOG_IDENTIFIER": "app"}
    return json.dumps({**fields, "_HOSTNAME": "web1", "MESSAGE": line})


def make_prefixer(prefix):
    return lambda line, number, _generator: prefix.format(number=number) + line


ENVELOPES = {
    "cri": wrap_in_cri,
    "docker": wrap_in_docker,
    "journal": wrap_in_journal,
    "syslog": make_prefixer("May 28 10:00:01 web1 app[7]: "),
    "heroku": make_prefixer("2026-05-28T10:00:01.123456+00:00 app[web.1]: "),
    "compose": make_prefixer("web-1  | "),
    "compose with colours": make_prefixer(f"\x1b[36mweb_1  |\x1b[0m {TIME} "),
    "kubectl": make_prefixer("[pod/web-0/nginx] "),
    "stern": make_prefixer("shop web-6d4b75cb6d-x2k9p nginx "),
    "timestamps": make_prefixer(f"{TIME} "),
    "cloudwatch export": make_prefixer("2026-05-28T10:00:01.123Z "),
    "aws logs tail": make_prefixer("2026-05-28T10:00:01.123000+00:00 ecs/web/0b1c "),
    "grep -H": make_prefixer("logs/app.log:"),
    "grep -Hn": make_prefixer("app.log.1:{number}:"),
    "grep -n": make_prefixer("{number}:"),
}
# Each line of these is a whole message, so they cannot carry the formats that need several.
SYSTEM_LOGS = {"journal", "syslog", "heroku"}
MULTI_LINE_FORMATS = {"csv", "tsv", "w3c", "iis", "zeek", "vpc-flow", "mysql-slow", "dotnet"}
# A time without a year yields to that of an envelope that has one; see cases/envelope-times.txt.
YEARLESS_FORMATS = {"dnsmasq", "klog", "logcat", "redis"}
YEARLESS_ENVELOPES = {"syslog", "compose", "kubectl", "stern", "grep -H", "grep -Hn", "grep -n"}


def list_logs():
    """Yields the name and the first lines of one log of each format."""
    yield "log4j with traces", LOG4J_WITH_TRACES
    seen_formats = {"text", "timed", "leveled"}
    for path in sorted(SAMPLES.rglob("*")):
        if path.is_dir() or path.suffix == ".gz":
            continue
        format_name = rows(output("fields", "--envelope", "none", path))[0][0]
        if format_name not in seen_formats:
            seen_formats.add(format_name)
            lines = path.read_text(errors="replace").split("\n")[:40]
            # A quoted cell cannot span the lines of an envelope.
            if format_name == "csv":
                lines = [line for line in lines if line.count('"') % 2 == 0]
            # CEF may have a syslog header, which would be a second envelope.
            if format_name == "cef":
                lines = [line for line in lines if line.startswith("CEF:")]
            yield format_name, [line for line in lines if line.strip()]


def list_compared_fields(path):
    """Returns the standard fields that every record has, so that no envelope fills them in."""
    names = [row[1] for row in rows(output("fields", "--envelope", "none", path))]
    names = [name for name in names if name in COMPARED_FIELDS]
    counts = ", ".join(
        ["count", *(f"count({name})" for name in ("time", "message") if name in names)]
    )
    total, *partial_counts = rows(output("stats", counts, "--year", "2026", path))[0]
    fillable = [name for name in ("time", "message") if name in names]
    incomplete = {
        name for name, count in zip(fillable, partial_counts, strict=True) if count != total
    }
    return [name for name in names if name not in incomplete]


def list_first_lines(path, fields):
    """Returns the first line of each record."""
    records = output("filter", "--select", ",".join(["line", *fields]), "--as", "jsonl", path)
    return [json.loads(record)["line"].split("\n")[0] for record in records.split("\n")[:-1]]


class EnvelopePropertyTest(FolderTest):
    def write_lines(self, name, lines):
        return self.write(name, "\n".join([*lines, ""]).encode())

    def check_envelopes(self, format_name, lines, fields, envelope_names, generator):
        options = ["--year", "2026", "--input-tz", "UTC"]
        plain_path = self.write_lines("plain", lines)
        expected_by_selection = {}
        for name in sorted(envelope_names):
            uses_envelope_time = format_name in YEARLESS_FORMATS and name not in YEARLESS_ENVELOPES
            selection = ",".join(f for f in fields if f != "time" or not uses_envelope_time)
            query = ["filter", "--select", selection, *options]
            if selection not in expected_by_selection:
                expected_by_selection[selection] = output(*query, "--envelope", "none", plain_path)
            expected = expected_by_selection[selection]
            wrap_line = ENVELOPES[name]
            wrapped = [wrap_line(line, index + 1, generator) for index, line in enumerate(lines)]
            env = {"LOGCRUNCH_CHUNK_SIZE": str(generator.choice([1, 200, 5000, 1 << 20]))}
            with self.subTest(format=format_name, envelope=name, env=env):
                actual = output(*query, "-j", "3", self.write_lines("wrapped", wrapped), env=env)
                self.assert_same_text(expected, actual)

    def test_wrapped_log_gives_unwrapped_answer(self):
        generator = random.Random(SEED)
        for format_name, lines in list_logs():
            path = self.write_lines("plain", lines)
            fields = list_compared_fields(path) or ["`ms`"]
            self.check_envelopes(
                format_name, lines, fields, ENVELOPES.keys() - SYSTEM_LOGS, generator
            )
            if format_name not in MULTI_LINE_FORMATS:
                messages = list_first_lines(path, fields)
                self.check_envelopes(format_name, messages, fields, SYSTEM_LOGS, generator)

    def test_stack_frames_join_their_record_in_system_logs(self):
        fields = ["level", "message"]
        envelope_names = {"journal", "syslog"}
        self.check_envelopes(
            "log4j", LOG4J_WITH_TRACES, fields, envelope_names, random.Random(SEED)
        )

    def test_result_does_not_depend_on_chunk_size(self):
        generator = random.Random(SEED)
        payloads = [
            *LOG4J_WITH_TRACES[:6],
            '{"level":"warn","msg":"a"}',
            "plain",
            "  indented",
            " ",
        ]
        for case in range(12):
            lines = []
            for _ in range(900):
                payload = generator.choice(
                    payloads[generator.choice([0, 2, 6]) if case % 4 > 1 else 0 :]
                )
                if case % 2:
                    stream = generator.choices(["stdout", "stderr"], [case * case, 1])[0]
                    lines.append(f"{TIME} {stream} {generator.choice('FFFP')} {payload}")
                else:
                    lines.append(f"{generator.choice('aaab')}-1  | {payload}")
            path = self.write("mixed", "\n".join([*lines, ""]).encode())
            for query in (["--select", "level,message,line"], ["-e", "funds"]):
                expected = output("filter", *query, path)
                for chunk_size in ("1", "300", "7000"):
                    with self.subTest(case=case, query=query, chunk=chunk_size):
                        actual = output(
                            "filter", *query, path, env={"LOGCRUNCH_CHUNK_SIZE": chunk_size}
                        )
                        self.assert_same_text(expected, actual)


if __name__ == "__main__":
    unittest.main()
