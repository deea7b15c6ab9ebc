"""An access log's agent is read back as it was written, whatever its size and whatever follows."""

import json
import random
import unittest

from support import output

START = '192.0.2.1 - - [04/Mar/2024:10:00:00 +0000] "GET / HTTP/1.1" 200 5 "-"'
ESCAPES = {'"': '\\"', "\\": "\\\\", "\t": "\\x09"}


class Agents(unittest.TestCase):
    def test_an_escape_or_a_later_field_is_seen_at_any_place(self) -> None:
        chance = random.Random(1)
        agents, log = [], ""
        for _ in range(20_000):
            letters = ["a"] * chance.randrange(1, 180)
            if chance.random() < 0.3:
                letters[chance.randrange(len(letters))] = chance.choice(list(ESCAPES))
            later = f' "{"b" * chance.randrange(120)}"' if chance.random() < 0.2 else ""
            agents.append("".join(letters))
            log += f'{START} "{"".join(ESCAPES.get(each, each) for each in letters)}"{later}\n'
        for simd in ("", "baseline"):
            found = output("filter", "--select", "agent", "--as", "jsonl", stdin=log.encode(),
                           env={"LOGCRUNCH_SIMD": simd})
            self.assertTrue(agents == [json.loads(line)["agent"] for line in found.splitlines()])
