"""Seeded random queries agree with a plain model, whatever the format, threads and chunk size."""

import os
import shlex
from collections.abc import Callable
from random import Random

from model_log import WRITERS, random_record
from model_query import Query, random_filter, random_stats
from support import FolderTest, output

SEEDS = range(int(os.environ.get("LOGCRUNCH_SEEDS", "30")))
QUERIES_PER_LOG = 10


class RandomQueries(FolderTest):
    def check(self, random_query: Callable[[Random], Query]) -> None:
        for seed in SEEDS:
            random = Random(seed)
            records = [random_record(random) for _ in range(random.choice([40, 300, 1500]))]
            log_format, (writer, options) = random.choice(list(WRITERS.items()))
            log = self.write("in.log", writer(records).encode())
            for _ in range(QUERIES_PER_LOG):
                query = random_query(random)
                arguments = [*query.arguments, *options, "-j", random.choice("128")]
                env = {"LOGCRUNCH_CHUNK_SIZE": random.choice(["100", "5000", "1000000"])}
                if random.random() < 0.3:
                    env["LOGCRUNCH_SIMD"] = "baseline"
                with self.subTest(seed=seed, format=log_format, command=shlex.join(arguments)):
                    expected, actual = query.answer(records), output(*arguments, log, env=env)
                    self.assert_same_text(expected, actual)

    def test_stats(self) -> None:
        self.check(random_stats)

    def test_filter(self) -> None:
        self.check(random_filter)
