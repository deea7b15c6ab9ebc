"""The panel that `report` has for each container, with or without requests."""

import json
from collections import Counter

from browser_period_test import HELPERS
from browser_test import MARKUP, BrowserTest
from report_test import counts, report
from support import FolderTest, output, shell

REQUEST = '192.0.2.7 - - [{}/May/2026:10:00:00 +0000] "GET {} HTTP/1.1" {} 5 "-" "curl/8"'
NGINX_ERROR = "2026/05/{} 10:00:00 [error] 7#7: upstream is down"
JSON_RECORD = '{{"time":"2026-05-{}T10:00:00Z","level":"{}","msg":"{}"}}'

# The namespace, pod, container, day and payload of each record, then its event and whether it is an
# error.
RECORDS = [
    record
    for day in (27, 28)
    for record in [
        *[("shop", f"web-{n}", "nginx", day, REQUEST.format(day, f"/item/{n}", 200), "/item/:id", 0)
          for n in range(day - 24)],
        ("shop", "web-0", "nginx", day, REQUEST.format(day, "/pay", 502), "/pay", 1),
        ("shop", "web-0", "nginx", day, NGINX_ERROR.format(day), "upstream is down", 1),
        *[("shop", "api-0", "app", day, JSON_RECORD.format(day, "info", f"order {n}"),
           "order <n>", 0)
          for n in range(2)],
        ("shop", "api-0", "app", day, JSON_RECORD.format(day, "error", "no stock"), "no stock", 1),
        ("jobs", "mail-0", "app", day, "sent 5 letters", "sent <n> letters", 0),
    ]
]  # fmt: skip


def count_events(get_label, records=RECORDS):
    """Returns the expected rows of each source's panel, by the panel's name."""
    panels = {}
    events = Counter((get_label(*record[:3]), *record[5:]) for record in records)
    for (label, event, is_error), count in events.items():
        panels.setdefault(f"container:{label}", {})[event] = (count, count * is_error)
    return panels


def read_events(panels):
    return {
        name: {row["event"]: (row["count"], row["errors"]) for row in panel}
        for name, panel in panels.items()
        if name.startswith("container:")
    }


def make_compose_log(records):
    return "".join(f"{record[1]}  | {record[4]}\n" for record in records).encode()


class Sources(FolderTest):
    def write_pods(self):
        for namespace, pod, container, day, payload, *_ in RECORDS:
            uid = "0a1b2c3d-0000-4000-8000-000000000000"
            path = self.folder / f"pods/{namespace}_{pod}_{uid}/{container}/0.log"
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a") as file:
                file.write(f"2026-05-{day}T10:00:00.000000000Z stdout F {payload}\n")
        return self.folder / "pods"

    def test_a_directory_of_pods(self):
        panels = report(self.write_pods())
        self.assertEqual(count_events(lambda n, _, c: f"{n}/{c}"), read_events(panels))
        self.assertEqual(
            ["container:shop/nginx", "container:shop/app", "container:jobs/app"],
            list(read_events(panels)),
        )
        for column, key in enumerate(["namespace", "pod", "container"]):
            self.assertEqual(Counter(r[column] for r in RECORDS), counts(panels[f"{key}s"], key))
        self.assertEqual([4, 2], [row["errors"] for row in panels["containers"]])
        self.assertNotIn("hosts", panels)
        self.assertEqual(9, panels["totals"]["requests"])
        self.assertEqual({200: 7, 502: 2}, counts(panels["status"], "status"))

    def test_a_compose_log_with_and_without_requests(self):
        for records in (RECORDS, [record for record in RECORDS if record[2] == "app"]):
            panels = report(self.write("compose.log", make_compose_log(records)))
            self.assertEqual(count_events(lambda _, pod, __: pod, records), read_events(panels))

    def test_filters_apply_to_records_that_are_not_requests(self):
        panels = report("--since", "2026-05-28", "-w", "namespace=shop", self.write_pods())
        records = [record for record in RECORDS if record[0] == "shop" and record[3] == 28]
        self.assertEqual(count_events(lambda n, _, c: f"{n}/{c}", records), read_events(panels))

    def test_a_partial_and_the_thread_count_do_not_change_the_page(self):
        pods, stored = self.write_pods(), self.folder / "pods.partial"
        output("report", "-j", "3", pods, "-o", stored)
        expected = output("report", "-j", "1", "--as", "html", pods)
        self.assertEqual(expected, output("report", "--as", "html", stored))

    def test_limits_and_anonymization(self):
        records = [
            {"container": f"c{index:02}", "msg": message}
            for index in range(45)
            for message in ("a", "a", "b")
        ] + [{"container": "at 192.0.2.77", "msg": "see http://u:secret@example.com/?key"}] * 4
        log = self.write("in.json", "".join(json.dumps(r) + "\n" for r in records).encode())
        sources = read_events(report("-n", "1", log))
        self.assertEqual(40, len(sources))
        self.assertEqual({"a": (2, 0)}, sources["container:c00"])
        self.assertEqual(46, len(read_events(report("-n", "0", log))))
        page = output("report", "--anonymize", "--as", "html", log)
        self.assertIn("Container at 192.0.2.0", page)
        self.assertNotRegex(page, r"192\.0\.2\.77|secret")


class SourcesInThePage(BrowserTest):
    def test_a_period_has_its_own_rows_and_their_commands(self):
        log = make_compose_log(RECORDS)
        script = 'pickPeriodByControls("day", "2026-05-28"); return [readPage(), readCommands()];'
        page, commands = self.probe(HELPERS + script, log=log, width=400)
        tables = {
            name: {event: (count, errors) for event, count, errors in table}
            for name, table in page["tables"].items()
            if name.startswith("container:")
        }
        # Without the time of the CRI envelope, the plain text of mail-0 is in no period.
        records = [record for record in RECORDS if record[3] == 28 and record[1] != "mail-0"]
        self.assertEqual(count_events(lambda _, pod, __: pod, records), tables)
        self.assertEqual([2, 1], page["previous"]["container:api-0"])
        self.assertEqual([0], page["previous"]["container:web-3"])
        self.write("in.log", log)
        commands = [(command, count) for command, count in commands if "container=" in command]
        self.assertGreater(len(commands), 10)
        result = shell("\n".join(f"{c} in.log | wc -l" for c, _ in commands), self.folder)
        self.assertEqual([count for _, count in commands], list(map(int, result.stdout.split())))

    def test_markup_in_a_name_stays_text(self):
        name = '"><img src=x>' + MARKUP
        log = json.dumps({"container": name, "msg": MARKUP}).encode()
        script = """return [all("img, b, [src]").length, texts("[id^='container:'] h2")];"""
        self.assertEqual([0, [f"Container {name}"]], self.probe(script, log=log))
        self.assertIn(f"container:{name}", report(self.write("in.json", log)))
