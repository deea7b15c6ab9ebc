"""Regex conditions and extract() on thousands of seeded values agree with the re module."""

import json
import re
from random import Random

from support import FolderTest, output

PIECES = ["a", "b", "ab", "B", "1", "23", ".", " ", "\n", "\r", "\0", "é", "needle"]
PATTERNS = [
    "needle",
    r"(?i)ab+|2\d",
    r"(\d+)\.b",
    r"a\sb",
    r"1$",
    r"(?:^|x)ab",
    r"b[^a]$",
    r"(a)b\1",
    r"\bab(?=\.)",
    r"[\r\x00]b*$",
    "q*",
]


def make_value(random, pieces):
    return "".join(random.choices(pieces, k=random.randrange(8)))


class RegexOnBatches(FolderTest):
    def check_field(self, field, values, path):
        for pattern in PATTERNS:
            regex = re.compile(pattern.encode())
            matches = [regex.search(value.encode()) for value in values if value is not None]
            captures = [match[min(regex.groups, 1)] for match in matches if match]
            extracted = f"extract({field}, '{pattern}')"
            query = f"count({field} ~ '{pattern}'), count(len({extracted}) > 1)"
            expected = [len(captures), sum(len(each.decode()) > 1 for each in captures)]
            with self.subTest(field=field, pattern=pattern):
                self.assertEqual(expected, [int(n) for n in output("stats", query, path).split()])

    def test_values_with_newlines_and_control_characters(self):
        random = Random(1)
        values = [
            make_value(random, PIECES) if random.random() < 0.9 else None for _ in range(9000)
        ]
        text = "".join(json.dumps({"v": value}) + "\n" for value in values)
        self.check_field("v", values, self.write("in.json", text.encode()))

    def test_whole_lines(self):
        random = Random(2)
        pieces = [piece for piece in PIECES if piece not in "\n\r\0"]
        lines = [make_value(random, pieces) or "z" for _ in range(9000)]
        self.check_field("line", lines, self.write("in.txt", "\n".join(lines).encode()))
