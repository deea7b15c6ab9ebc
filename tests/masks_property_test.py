"""`route` against its rule written as regular expressions, and `template` on known tokens."""

import json
import random
import re
import unittest

from support import output, rows

ALPHABETS = ["0123456789", "0123456789abcdef", "abcdef", "0aF-", "ab1xyZ_", "0123x-", "0.a", "~%é1"]
SIZES = [0, 1, 2, 3, 7, 8, 9, 15, 16, 17, 32, 36, 62, 63, 64, 65, 130]
TOKENS = {
    "7": "<n>",
    "1.25": "<n>",
    "took.": "took.",
    "12ms": "<n>ms",
    "web-03:": "web-<n>:",
    "blk_-4412": "blk_<n>",
    "192.0.2.1:8080": "<ip>",
    "255.249.199.0": "<ip>",
    "1.256.3.4": "<n>",
    "1.2.3.260": "<n>",
    "300.2.3.4": "<n>",
    "1.2.1000.4": "<n>",
    "1..2.3": "<n>..<n>",
    "from:192.0.2.1.": "from:<ip>.",
    "2001:db8::1": "<ip>",
    "192.0.2.256": "<n>",
    "0x7f3c": "<id>",
    "123e4567-e89b-12d3-a456-426614174000": "<id>",
    **{"x" * size: "x" * size for size in (1, 63, 64, 130)},
    **{"x" * size + "5": "x" * size + "<n>" for size in (62, 63, 64, 130)},
    **{"9" * size: "<n>" for size in (63, 64, 65)},
}


def is_id(stem: str) -> bool:
    if not re.fullmatch(r"[\w-]*\d[\w-]*", stem, re.ASCII):
        return False
    number = stem.isdigit()
    digest = re.fullmatch(r"[0-9a-fA-F]{8,}", stem)
    uuid = re.fullmatch(r"[0-9a-fA-F]{32}", stem.replace("-", ""))
    token = len(stem) >= 16 and len(re.findall(r"[a-zA-Z_]\d", stem)) >= 3 and stem.count("-") <= 2
    return bool(number or digest or uuid or token)


def route(path: str) -> str:
    def masked(segment: str) -> str:
        stem, dot, ending = segment.partition(".")
        return ":id" + dot + ending if is_id(stem) and not ending[:1].isdigit() else segment

    return "/".join(map(masked, path.split("/")))


def segment(chance: random.Random) -> str:
    stem = "".join(chance.choices(chance.choice(ALPHABETS), k=chance.choice(SIZES)))
    return stem + chance.choice(["", "", "", ".png", ".2", "."])


class Masks(unittest.TestCase):
    def check(self, source: str, derived: str, expected: dict[str, str]) -> None:
        log = "".join(json.dumps({source: text}, ensure_ascii=False) + "\n" for text in expected)
        for simd in ("", "baseline"):
            env = {"LOGCRUNCH_SIMD": simd}
            found = rows(output("filter", "--select", derived, stdin=log.encode(), env=env))
            self.assertEqual(len(found), len(expected))
            for text, [masked] in zip(expected, found):
                self.assertEqual(masked, expected[text], text)

    def test_generated_paths(self) -> None:
        chance = random.Random(1)
        paths = [
            "/" + "/".join(segment(chance) for _ in range(chance.choice([1, 1, 2, 3, 9])))
            for _ in range(5000)
        ]
        self.check("path", "route", {path: route(path) for path in paths})

    def test_a_token_is_masked_alike_wherever_it_stands(self) -> None:
        chance = random.Random(2)
        expected = {}
        for _ in range(5000):
            tokens = chance.choices(list(TOKENS), k=chance.choice([1, 2, 5, 12]))
            gap = chance.choice([" ", "=", ", ", "é", "/" * chance.randint(1, 70)])
            expected[gap.join(tokens)] = gap.join(TOKENS[token] for token in tokens)
        self.check("message", "template", expected)
