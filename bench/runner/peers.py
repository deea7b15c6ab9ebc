"""How each peer is asked a question in its fastest form, and how its answer is read."""

import json
import shlex
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from comparison import Agreement, same_rows
from measure import Command

CONDA_PROGRAMS = ["duckdb", "rg", "ugrep", "agrind", "python"]
CONDA_PACKAGES = ["duckdb-cli=1.5", "ripgrep=15", "ugrep=7", "angle-grinder", "polars=1"]

# DuckDB is fastest when it is told everything and has nothing to sniff.
URL = "split_part(request, ' ', 2)"
JSON_LINES = """read_json('json.log', format='newline_delimited',
    columns={uri: 'VARCHAR', request_time: 'DOUBLE'})"""
CSV = """read_csv('access.csv', header=true, auto_detect=false, quote='"', escape='"',
    columns={time: 'VARCHAR', client: 'VARCHAR', method: 'VARCHAR', url: 'VARCHAR',
    status: 'INTEGER', bytes: 'BIGINT', duration: 'DOUBLE', referrer: 'VARCHAR',
    agent: 'VARCHAR'})"""
LOG4J_LINES = """read_csv('log4j.log', delim=chr(1), quote='', escape='', header=false,
    auto_detect=false, columns={line: 'VARCHAR'})"""


def access_table(path: str = "access.log") -> str:
    return f"""read_csv('{path}', delim=' ', quote='"', escape='\\', header=false,
        auto_detect=false, columns={{client: 'VARCHAR', ident: 'VARCHAR', name: 'VARCHAR',
        time: 'VARCHAR', zone: 'VARCHAR', request: 'VARCHAR', status: 'INTEGER', bytes: 'BIGINT',
        referrer: 'VARCHAR', agent: 'VARCHAR'}})"""


def duckdb(query: str) -> Command:
    options = ["-init", "/dev/null", "-noheader", "-list", "-separator", "\t"]
    return shlex.join(["duckdb", *options, "-c", " ".join(query.split())])


def duckdb_top(key: str, table: str, condition: str = "true") -> Command:
    return duckdb(
        f"""SELECT {key} AS key, count(*) AS n FROM {table} WHERE {condition}
        GROUP BY key ORDER BY n DESC, key LIMIT 10"""
    )


def make_polars_top(column: str, path: str) -> Command:
    return shlex.join(["python", str(Path(__file__).with_name("polars_peer.py")), path, column])


def mawk_counts(column: int, path: str, separator: str = " ") -> Command:
    """Only counts. Tidying the keys and ranking them is left to `top_of_counts`, off the clock."""
    program = f'{{ n[${column}]++ }} END {{ for (key in n) print key "\\t" n[key] }}'
    return shlex.join(["mawk", "-F", separator, program, path])


def top_of_counts(tidy: Callable[[str], str | None] = str) -> Agreement:
    """Our top ten against mawk's counts, whose keys `tidy` changes or, with None, drops."""

    def agree(ours: bytes, theirs: bytes) -> bool:
        counts: Counter[str] = Counter()
        for line in theirs.decode().splitlines():
            raw, count = line.rsplit("\t", 1)
            if (key := tidy(raw)) is not None:
                counts[key] += int(count)
        ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:10]
        return ours.decode() == "".join(f"{key}\t{count}\n" for key, count in ranked)

    return agree


def agrees_with_angle_grinder(ours: bytes, theirs: bytes) -> bool:
    groups = sorted(json.loads(theirs), key=lambda group: (-group["_count"], group["uri"]))
    text = "".join(f"{g['uri']}\t{g['_count']}\t{g['_average']:.9f}\n" for g in groups)
    return same_rows(ours, text.encode())
