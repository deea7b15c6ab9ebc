"""Seeded JSON lines, some of them malformed, are read as the json module reads them."""

import json
import unittest
from random import Random

from support import output

SEEDS = range(8)
KEYS = ["a", "b", "c", "", "k" * 40]
PATHS = ["a", "a.b", "b.c.a", "c." + "k" * 40]
SCALARS = ["7", "12", "true", "null", '"x"', r'"q\"}{,"', r'"\\"', '"é"', "1" * 40]
PUNCTUATION = list("{}[]:,")


def make_object(random, depth):
    members = []
    for key in random.sample(KEYS, random.randrange(len(KEYS))):
        spelling = f"\\u{ord(key[0]):04x}{key[1:]}" if key and random.random() < 0.1 else key
        members += [",", f'"{spelling}"', ":", *make_value(random, depth - 1)]
    return ["{", *members[1:], "}"]


def make_value(random, depth):
    choice = random.random()
    if depth == 0 or choice < 0.4:
        return [random.choice(SCALARS)]
    if choice < 0.8:
        return make_object(random, depth)
    elements = []
    for _ in range(random.randrange(3)):
        elements += [",", *make_value(random, depth - 1)]
    return ["[", *elements[1:], "]"]


def make_line(random, record_id):
    tokens = ["{", '"id"', ":", str(record_id), ",", *make_object(random, 4)[1:]]
    if random.random() < 0.3:
        index = random.randrange(5, len(tokens))
        replacement = random.sample([*PUNCTUATION, "7", '"z"', "nul"], random.randrange(2))
        tokens[index : index + random.randrange(2)] = [f" {token} " for token in replacement]
    return random.choice(["", "", " ", "\t "]).join(tokens)


def parse_record(line):
    """Returns None for a line that is not a JSON object."""
    try:
        return json.loads(line, parse_int=str)
    except ValueError:
        return None


def get_value(record, path):
    """An array of one scalar stands for that scalar."""
    value = record
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    element = value
    while isinstance(element, list) and len(element) == 1:
        element = element[0]
    if isinstance(element, list | dict):
        return value
    return "true" if element is True else element


class JsonLines(unittest.TestCase):
    def test_records_and_values_agree_with_python(self):
        for seed in SEEDS:
            random = Random(seed)
            lines = [make_line(random, record_id) for record_id in range(1500)]
            records = [record for record in map(parse_record, lines) if record is not None]
            self.assertLess(len(records), 0.9 * len(lines))
            for path in PATHS:
                with self.subTest(seed=seed, path=path):
                    self.check_values(lines, records, path, ["avx2", "baseline"][seed % 2])

    def check_values(self, lines, records, path, instruction_set):
        text = output(
            *("filter", "--format", "json", "--as", "jsonl"),
            *("--select", f"concat('#', id) as record, concat('#', {path}) as value"),
            stdin="\n".join(lines).encode(),
            env={"LOGCRUNCH_SIMD": instruction_set},
        )
        rows = [json.loads(row) for row in text.splitlines()]
        self.assertEqual([f"#{each['id']}" for each in records], [row["record"] for row in rows])
        for record, row in zip(records, rows, strict=True):
            expected = get_value(record, path)
            actual = (row["value"] or "#")[1:] or None
            is_container = isinstance(expected, list | dict)
            self.assertEqual(expected, parse_record(actual) if is_container else actual)
