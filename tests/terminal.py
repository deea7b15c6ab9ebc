"""Runs logcrunch on a pseudo-terminal, and keeps the screen that a user would see."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from support import LOGCRUNCH, PATIENCE, environment

SEQUENCE = re.compile(r"\x1b\[([?\d;]*)([A-Za-z])")


def screen_of(written: str) -> list[str]:
    """The lines left by text that moves the cursor up and erases. Anything else fails."""
    lines, row = [""], 0
    for token in re.findall(r"\x1b\[[?\d;]*[A-Za-z]|\r+\n|\r|[^\x1b\r]+|\x1b", written):
        if token.endswith("\n") and token.startswith("\r"):
            row += 1
            lines.append("")
        elif found := SEQUENCE.fullmatch(token):
            if found[2] == "A":
                row -= int(found[1])
                assert row >= 0, "the cursor went above the first line"
            elif found[2] == "J":
                lines[row:] = [""]
            else:
                assert found[2] == "m" or found[1] == "?7", f"unexpected {token!r}"
        elif token != "\r":
            assert not re.search(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]", token), f"control in {token!r}"
            lines[row] += token
    return lines[:-1] if lines[-1] == "" else lines


class Terminal:
    """Standard output and error are the terminal, unless `options` for Popen say otherwise."""

    def __init__(
        self,
        *arguments: str | Path,
        columns: int = 80,
        env: Mapping[str, str] | None = None,
        **options: Any,
    ) -> None:
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
        options = {"stdin": subprocess.DEVNULL, "stdout": slave, "stderr": slave, **options}
        self.process = subprocess.Popen([LOGCRUNCH, *arguments], env=environment(env), **options)
        os.close(slave)
        self.received = b""

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *exception: object) -> None:
        with self.process:
            self.process.kill()
        os.close(self.master)

    @property
    def written(self) -> str:
        return self.received.decode(errors="ignore")

    @property
    def screen(self) -> list[str]:
        return screen_of(re.sub(r"\x1b(\[[?\d;]*)?$", "", self.written))

    def read(self, seconds: float = PATIENCE) -> bool:
        """Takes what comes within `seconds`. False once the program has closed the terminal."""
        if not select.select([self.master], [], [], seconds)[0]:
            return True
        try:
            more = os.read(self.master, 1 << 16)
        except OSError:
            return False
        self.received += more
        return bool(more)

    def wait_until(self, holds: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not holds():
            assert self.read(0.05) and time.monotonic() < deadline, "\n".join(self.screen)

    def wait_for(self, pattern: str) -> None:
        self.wait_until(lambda: re.search(pattern, "\n".join(self.screen), re.MULTILINE))

    def finish(self) -> int:
        """Reads to the end, and gives the exit status."""
        deadline = time.monotonic() + PATIENCE
        while self.read(1):
            assert time.monotonic() < deadline, "it did not end"
        return self.process.wait()
