"""Groups of several keys, whose encoding depends on their sizes and values, against counting."""

import json
import random
from collections import Counter

from support import FolderTest, output


class CompoundKeys(FolderTest):
    def assert_groups(self, keys, records, expected):
        log = self.write("in.json", "".join(json.dumps(r) + "\n" for r in records).encode())
        for options in (["-j", "1"], ["-j", "3", "--memory", "1MB"]):
            text = output("stats", f"count by {keys}", "--as", "json", *options, log)
            actual = {tuple(row.values())[:-1]: row["count"] for row in json.loads(text)}
            self.assertEqual(expected, actual)

    def test_every_size_of_text_and_number(self):
        generator = random.Random(19)
        texts = [
            None,
            "",
            *("x" * n for n in (1, 31, 32, 33, 64, 65, 160, 161, 253, 254, 255, 256)),
        ]
        numbers = [None, 0, 1, -1, 18446744073, 18446744074]  # In billionths, 2**64 is between.
        # Runs of one first key let a batch pack it once.
        records = [
            {"a": a, "n": generator.choice(numbers), "b": generator.choice(texts)}
            for a in texts
            for _ in range(600)
        ]
        expected = Counter((r["a"], r["n"], r["b"]) for r in records)
        self.assert_groups("a, n + 0, b", records, expected)

    def test_a_key_that_the_last_key_determines(self):
        generator = random.Random(19)
        records = [
            {"n": generator.randrange(3), "url": f"http://h{index % 7}.example/{index}"}
            for index in generator.choices(range(9000), k=40000)
        ]
        expected = Counter((r["n"], r["url"].split("/")[2], r["url"]) for r in records)
        self.assert_groups("n + 0, domain(url), url", records, expected)
