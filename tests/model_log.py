"""Random requests, and the same requests written down in several formats."""

import csv
import io
import json
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from fractions import Fraction
from random import Random

Value = None | str | int | Fraction | datetime
Record = dict[str, Value]

CLIENTS = ["10.0.0.1", "10.0.0.2", "10.0.7.10", "10.200.0.1", "192.0.2.9", "2001:db8::1", "gw.test"]
METHODS = ["GET", "GET", "GET", "POST", "PUT"]
PATHS = ["/", "/a", "/a/b.png", "/A/B", "/blog/one", "/blog/b,c", "/café", '/say"hi"', "/x\\y"]
STATUSES = [200, 200, 200, 301, 404, 499, 500, 503]
USERS = [None, None, "ada", "Bob", "eve example"]

# The hours around the end of summer time in Europe.
FIRST_TIME = datetime(2024, 10, 26, 12, tzinfo=timezone.utc)


def random_record(random: Random) -> Record:
    offset = timezone(timedelta(minutes=random.choice([0, 0, 120, -300, 330])))
    path = random.choice(PATHS) if random.random() < 0.7 else f"/item/{random.randrange(300)}"
    return {
        "time": (FIRST_TIME + timedelta(seconds=random.randrange(36 * 3600))).astimezone(offset),
        "client": random.choice(CLIENTS),
        "user": random.choice(USERS),
        "method": random.choice(METHODS),
        "path": path,
        "status": random.choice(STATUSES),
        "bytes": random.choice([None, 0, 512, random.randrange(10**4), random.randrange(10**10)]),
        "duration": Fraction(random.randrange(3000), 1000),
    }


def nine_decimals(value: Fraction | int) -> Fraction:
    """Rounds half away from zero."""
    size = Fraction(int(abs(value) * 10**9 + Fraction(1, 2)), 10**9)
    return size if value >= 0 else -size


def spell(value: Value) -> str:
    if value is None:
        return "-"
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, str):
        return value
    whole, billionths = divmod(int(abs(value) * 10**9), 10**9)
    return f"{'-' if value < 0 else ''}{whole}.{billionths:09}".rstrip("0").rstrip(".")


def literal(value: Value) -> str:
    """As JSON and logfmt both write a value, and as Apache quotes one."""
    if isinstance(value, int | Fraction):
        return spell(value)
    return json.dumps(spell(value), ensure_ascii=False)


def as_access(records: list[Record]) -> str:
    def line(record: Record) -> str:
        text = {name: spell(value) for name, value in record.items()}
        request = literal(f"{text['method']} {text['path']} HTTP/1.1")
        return (
            f"{text['client']} - {text['user']} [{record['time']:%d/%b/%Y:%H:%M:%S %z}] {request} "
            f"{text['status']} {text['bytes']} \"-\" \"Mozilla/5.0\" {text['duration']}\n"
        )

    return "".join(map(line, records))


def as_pairs(records: list[Record], pair: str, separator: str, line: str) -> str:
    return "".join(
        line % separator.join(pair % (name, literal(value)) for name, value in record.items()
                              if value is not None)
        for record in records
    )


def as_csv(records: list[Record]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(records[0])
    writer.writerows([spell(value) for value in record.values()] for record in records)
    return text.getvalue()


# Each writer, with the options that logcrunch needs to find every field in its text.
WRITERS: dict[str, tuple[Callable[[list[Record]], str], list[str]]] = {
    "access": (as_access, ["--let", "duration=$NF"]),
    "json": (lambda records: as_pairs(records, '"%s":%s', ",", "{%s}\n"), []),
    "logfmt": (lambda records: as_pairs(records, "%s=%s", " ", "%s\n"), []),
    "csv": (as_csv, []),
}
