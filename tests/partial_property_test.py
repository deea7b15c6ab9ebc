"""Logs split at random, with their partials shuffled and partitioned, give the one-pass answer."""

import gzip
import os
import zlib
from collections.abc import Sequence
from random import Random

from model_log import WRITERS, random_record
from model_query import random_stats
from support import FolderTest, generate, output

SEEDS = range(int(os.environ.get("LOGCRUNCH_SEEDS", "30")))


def split(random: Random, lines: list[bytes]) -> list[bytes]:
    """Some pieces may be empty, as some mappers' input is."""
    cuts = sorted(random.choices(range(len(lines) + 1), k=random.randint(1, 4)))
    return [b"".join(lines[start:end]) for start, end in zip([0, *cuts], [*cuts, None])]


class PartialsAddUp(FolderTest):
    def through_cluster(self, random: Random, command: Sequence[str], log: bytes) -> str:
        """Maps, shuffles, reduces and merges. One piece joins the last merge as a raw log."""

        def partial_of(text: bytes) -> bytes:
            return output(*command, "--as", "partial", stdin=text).encode()

        raw, *pieces = split(random, log.splitlines(keepends=True))
        mapped = [line + b"\n" for line in b"".join(map(partial_of, pieces)).split(b"\n")[:-1]]
        random.shuffle(mapped)
        partitions = [b""] * random.randint(1, 3)
        for line in mapped:
            partitions[zlib.crc32(line.partition(b"\t")[0]) % len(partitions)] += line

        inputs = [self.write("raw.log", raw)]
        for index, partition in enumerate(partitions):
            reduced = partial_of(partition)
            stored = gzip.compress(reduced) if random.random() < 0.3 else reduced
            inputs.append(self.write(f"part-{index}", stored))
        random.shuffle(inputs)
        return output(*command, *inputs)

    def test_random_queries_agree_with_the_model(self) -> None:
        for seed in SEEDS:
            random = Random(seed)
            records = [random_record(random) for _ in range(600)]
            writer, options = WRITERS["access"]
            query = random_stats(random, with_since=False)
            with self.subTest(seed=seed, command=query.arguments):
                log = writer(records).encode()
                merged = self.through_cluster(random, [*query.arguments, *options], log)
                self.assert_same_text(query.answer(records), merged)

    def test_every_aggregating_command_agrees_with_one_pass(self) -> None:
        # Two days, so that the pieces choose finer time buckets than the whole does.
        log = generate("access", 1500) + generate("access", 1500, "--day", "1", "--seed", "2")
        commands = [
            ["count"],
            ["count", "--each", "-e", "Firefox", "-e", "absent"],
            ["count-by-host"],
            ["top-referrers", "--site", "example.com"],
            ["top", "path", "--per", "day"],
            ["top", "words(agent)"],
            ["stats", "min(time), distinct(client) by method", "--having", "method!=GET"],
            ["timeline"],
            ["timeline", "count, p90(bytes) by method", "--every", "6h"],
            ["why", "bytes<400"],
            ["report"],
        ]
        for seed, command in enumerate(commands * 2):
            with self.subTest(seed=seed, command=command):
                merged = self.through_cluster(Random(seed), command, log)
                self.assert_same_text(output(*command, stdin=log), merged)
