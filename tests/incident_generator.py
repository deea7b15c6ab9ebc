"""Generates service logs with daily variation and bursty clients, and optionally an incident."""

import json
import math
import random
from dataclasses import dataclass
from datetime import datetime
from typing import Any

START_TIME = 1_780_012_800  # 2026-05-29T00:00:00Z
ROUTES = ["/", "/search", "/cart", "/checkout", "/login"]
SERVICES = ["web", "api", "db"]
MESSAGES = ["served in {} ms", "cache hit for key {}", "session {} renewed", "heartbeat {}"]
# The change, field and value of the row that names each incident's cause.
CAUSES = {
    "errors": ("errors", "upstream", "10.0.3.7"),
    "latency": ("latency", "route", "/checkout"),
    "tail": ("latency", "route", "/checkout"),
    "flood": ("volume", "route", "/search"),
    "new": ("new", "pattern", "pool exhausted after <n> ms"),
    "gone": ("gone", "pattern", "heartbeat <n>"),
    "release": ("new", "version", "v2"),
}

Record = dict[str, Any]


@dataclass
class Incident:
    kind: str
    begin: float  # Seconds from START_TIME.
    end: float = math.inf
    size: float = 1  # Scales the effect.


def encode_log(records: list[Record]) -> bytes:
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def get_since(row: Record) -> float:
    """Returns the `since` of a row of `compare`, in seconds from START_TIME."""
    return datetime.fromisoformat(row["since"]).timestamp() - START_TIME


def make_record(rng: random.Random, second: float, has_services: bool, route: str = "") -> Record:
    route = route or rng.choices(ROUTES, [8, 5, 3, 3, 1])[0]
    record = {
        "time": round(START_TIME + second, 3),
        "client": f"192.0.2.{rng.randrange(250)}",
        "method": "POST" if route == "/checkout" else "GET",
        "path": route,
        "upstream": f"10.0.3.{rng.randrange(4, 8)}",
        "version": "v1",
        "status": 503 if rng.random() < 0.004 else 200,
        "duration": round(rng.lognormvariate(-3, 0.7) * (1 + ROUTES.index(route) / 2), 4),
        "message": rng.choice(MESSAGES).format(rng.randrange(999)),
    }
    if has_services:
        record["service"] = rng.choice(SERVICES)
    return record


def apply_incident(rng: random.Random, record: Record, incident: Incident) -> list[Record]:
    """Returns the records that replace `record` during the incident."""
    if incident.kind == "errors" and record["upstream"] == "10.0.3.7":
        record["status"] = 503 if rng.random() < 0.3 * incident.size else 200
    elif incident.kind == "latency" and record["path"] == "/checkout":
        record["duration"] = round(record["duration"] * 10 * incident.size, 4)
    elif incident.kind == "tail" and record["path"] == "/checkout":
        if rng.random() < 0.03 * incident.size:
            record["duration"] = round(record["duration"] * 12, 4)
    elif incident.kind == "flood" and record["path"] == "/search":
        second, has_services = record["time"] - START_TIME, "service" in record
        request_count = round(10 * incident.size)
        return [make_record(rng, second, has_services, "/search") for _ in range(request_count)]
    elif incident.kind == "new" and rng.random() < 0.15 * incident.size:
        record["message"] = f"pool exhausted after {rng.randrange(9999)} ms"
    elif incident.kind == "gone" and record["message"].startswith("heartbeat"):
        return []
    elif incident.kind == "release" and rng.random() < 0.3 * incident.size:
        record["version"] = "v2"
    return [record]


def add_daily_variation(seed: int, records: list[Record]) -> None:
    """Over a day, durations vary twofold and the error rate threefold. 2% have a Pareto tail."""
    rng = random.Random(f"variation {seed}")
    phase = rng.uniform(0, math.tau)
    for record in records:
        load = math.sin(phase + math.tau * record["time"] / 86400)
        outlier_factor = 4 * rng.paretovariate(1.5) if rng.random() < 0.02 else 1
        record["duration"] = round(record["duration"] * (1 + 0.35 * load) * outlier_factor, 3)
        if rng.random() < 0.03 * (1 + 0.55 * load):
            record["status"] = 503


def generate_records(
    seed: int,
    span: int,
    record_count: int,
    incident: Incident | None = None,
    has_services: bool = False,
) -> list[Record]:
    """The volume varies fourfold over a day, and five clients each send a burst within a minute."""
    rng = random.Random(seed)
    phase = rng.uniform(0, math.tau)
    records = []
    while len(records) < record_count:
        second = rng.uniform(0, span)
        if rng.uniform(0, 1.6) > 1 + 0.6 * math.sin(phase + math.tau * second / 86400):
            continue
        records.append(make_record(rng, second, has_services))
    for client in range(5):
        begin, route = rng.uniform(0, span - 60), rng.choice(ROUTES)
        for _ in range(round(record_count * rng.uniform(0.005, 0.04))):
            record = make_record(rng, begin + rng.uniform(0, 60), has_services, route)
            records.append(record | {"client": f"203.0.113.{client}"})
    if incident:
        records = [
            result
            for record in records
            for result in (
                apply_incident(rng, record, incident)
                if incident.begin <= record["time"] - START_TIME < incident.end
                else [record]
            )
        ]
    return sorted(records, key=lambda record: record["time"])
