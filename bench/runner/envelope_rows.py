"""The rows of the benchmark for logs inside envelopes."""

import data
from comparison import Row, logcrunch

TIME = "2026-05-28T10:00:01.123456789Z"

# Each command wraps the lines of its standard input.
WRAPPERS = {
    "cri": f"sed 's/^/{TIME} stdout F /'",
    "docker": rf"""sed -e 's/[\\"]/\\&/g' -e 's/^/{{"log":"/' \
        -e 's/$/\\n","stream":"stdout","time":"{TIME}"}}/'""",
    "compose": "sed 's/^/web-1  | /'",
}
for name, wrapper in WRAPPERS.items():
    data.RECIPES[f"access.{name}"] = f'{wrapper} < access.log > "$1"'


def make_row(envelope: str, title: str, max_time_ratio: float | None) -> Row:
    """Compares count-by-host in `envelope` with the same requests unwrapped."""
    return Row(
        f"envelope-{envelope}",
        f"`count-by-host` on {title}",
        logcrunch("count-by-host", "-n", "10", f"access.{envelope}"),
        {"the plain log": logcrunch("count-by-host", "-n", "10", "access.log")},
        at_most=max_time_ratio,
    )


ROWS = [
    make_row("cri", "Kubernetes CRI", 1.6),
    make_row("docker", "Docker json-file", 3.3),
    make_row("compose", "`docker compose logs`", None),
]
