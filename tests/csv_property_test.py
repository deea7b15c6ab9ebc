"""A table is cut into chunks only between rows, as Python's csv module finds them."""

import csv
import io
import json
import random

from support import FolderTest, output

# What a cell may repeat. Some read as rows of the table, and some leave its quotes no clue.
FILLERS = ["plain ", "7,looks,like a row\n", '"', '","', '"\n"', ",", "\n", '5" disk']


def table(chance: random.Random) -> str:
    fillers = chance.sample(FILLERS, chance.randint(1, 3))
    share = chance.choice([0, 0.002, 0.05, 1])
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([["id", "note", "end"], *([row, "opening", "rows"] for row in range(50))])
    while text.tell() < 300_000:
        repeats = chance.choice([1, 1, 1, 5, 400]) if chance.random() < share else 0
        writer.writerow([text.tell(), "<" + chance.choice(fillers) * repeats + ">", "z"])
        if chance.random() < share / 10:
            text.write('0,a 3" nail,z\n')  # A quote within a cell is only text.
    return text.getvalue()


class Chunks(FolderTest):
    def test_generated_tables(self) -> None:
        for seed in range(40):
            chance = random.Random(seed)
            text = table(chance)
            path = self.write("in.csv", text.encode())
            size = str(chance.choice([3_000, 10_000, 100_000]))
            arguments = ["filter", "--select", "note", "--as", "json", "--strict", path]
            with self.subTest(seed=seed, size=size):
                found = output(*arguments, env={"LOGCRUNCH_CHUNK_SIZE": size})
                notes = [row["note"] for row in json.loads(found)]
                self.assertTrue(notes == [row["note"] for row in csv.DictReader(io.StringIO(text))])
