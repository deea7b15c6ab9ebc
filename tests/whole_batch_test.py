"""Work on whole batches takes short cuts: for a usual key, numbers of one word, and near times."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime, timezone
from fractions import Fraction
from random import Random

from support import FolderTest, output

# A number is held in billionths, so these lie on either side of 2^63 and 2^64 of them.
EDGES = ["9223372036.854775807", "9223372036.854775808", "18446744073.709551615",
         "18446744073.709551616", "-1", "-18446744074", "0", "99999999999999999999"]  # fmt: skip
KEYS = [None, "", "200", "2000", "12345678", "123456789", "123456780", "false", "FALSE", "falsy"]


def random_records(random: Random) -> list[tuple[str | None, str | None]]:
    """Runs of records, each with its own usual key and its own share of odd values."""
    records = []
    for _ in range(12):
        usual, odd, share = random.choice(KEYS), random.choice([*EDGES, None]), random.random()
        for _ in range(random.randint(200, 700)):
            key = usual if random.random() < max(share, 0.4) else random.choice(KEYS)
            records.append((key, odd if random.random() < 0.003 else str(random.randint(1, 9999))))
    return records


class WholeBatches(FolderTest):
    env: dict[str, str] = {}

    def ask(self, *arguments: str) -> list[dict]:
        text = output(*arguments, "--as", "jsonl", self.folder / "in.log", env=self.env)
        return [json.loads(line, parse_float=Fraction) for line in text.splitlines()]

    def logs(self) -> Iterator[list[tuple[str | None, Fraction | None]]]:
        for seed in range(8):
            records = random_records(Random(seed))
            lines = (json.dumps({"k": key, "n": value}) for key, value in records)
            self.write("in.log", "\n".join(lines).encode())
            self.env = {"LOGCRUNCH_SIMD": "baseline"} if seed % 4 == 0 else {}
            yield [(key, value and Fraction(value)) for key, value in records]

    def test_aggregates(self) -> None:
        aggregates = "count as c, sum(n) as s, min(n) as lo, max(n) as hi, distinct(n) as d"
        for records in self.logs():
            groups = defaultdict(list)
            for key, value in records:
                groups[key].append(value)
            expected = {key: figures(values) for key, values in groups.items()}
            found = self.ask("stats", f"{aggregates} by k")
            self.assertEqual({text_of(row.pop("k")): row for row in found}, expected)
            self.assertEqual(self.ask("stats", aggregates), [figures([n for _, n in records])])

    def test_conditions(self) -> None:
        tests = {
            "k": lambda key, _: bool(key) and key.lower() != "false",
            "not k": lambda key, _: not key or key.lower() == "false",
            "n=4xx": lambda _, value: value is not None and 400 <= value < 500,
        }
        for edge in EDGES:
            bound = Fraction(edge)
            tests[f"n={edge}"] = lambda _, value, bound=bound: value == bound
            tests[f"n>{edge}"] = lambda _, value, bound=bound: value is not None and value > bound
        query = ", ".join(f"count({text}) as c{index}" for index, text in enumerate(tests))
        for records in self.logs():
            expected = [sum(test(*record) for record in records) for test in tests.values()]
            self.assertEqual(list(self.ask("stats", query)[0].values()), expected)

    def test_first_rows_of_many_groups(self) -> None:
        for seed in range(4):
            values = [value for _, value in random_records(Random(seed))]
            lines = (json.dumps({"id": place, "n": value}) for place, value in enumerate(values))
            self.write("in.log", "\n".join(lines).encode())
            present = sorted(Fraction(value) for value in values if value is not None)
            ascending = [None] * values.count(None) + present
            for order, expected in [("asc", ascending), ("desc", ascending[::-1])]:
                found = self.ask("stats", "max(n) as top by id", f"--sort=top:{order}", "-n", "25")
                self.assertEqual([row["top"] for row in found], expected[:25])

    def test_batches_that_straddle_minutes(self) -> None:
        for seed, (pace, jitter) in enumerate([(0.1, 0), (0.2, 5), (0.3, 70), (1, 0)]):
            random = Random(seed)
            seconds = [int(1.7e9 + step * pace + random.uniform(0, jitter)) for step in range(5000)]
            times = [datetime.fromtimestamp(second, timezone.utc) for second in seconds]
            lines = (json.dumps({"time": time.isoformat()}) for time in times)
            self.write("in.log", "\n".join(lines).encode())
            expected = Counter(time.replace(second=0).isoformat() for time in times)
            self.assertEqual({row["time"]: row["count"] for row in self.ask("timeline")}, expected)


def text_of(key: object) -> str | None:
    return None if key is None else str(key)


def figures(values: list[Fraction | None]) -> dict:
    present = [value for value in values if value is not None]
    return {"c": len(values), "s": sum(present), "lo": min(present), "hi": max(present),
            "d": len(set(present))}  # fmt: skip
