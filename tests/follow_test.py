"""--follow, through growth, rotation, truncation and Ctrl-C."""

import signal
import subprocess
from pathlib import Path

from support import PATIENCE, FolderTest
from terminal import Terminal


def records(first: int, last: int, status: int = 200) -> bytes:
    line = '192.0.2.1 - - [04/Mar/2024:10:00:{:02} +0000] "GET /{} HTTP/1.1" {} 1\n'
    return "".join(line.format(n % 60, n, status) for n in range(first, last)).encode()


def append(path: Path, content: bytes) -> None:
    with path.open("ab") as file:
        file.write(content)


def interrupt(terminal: Terminal) -> int:
    terminal.process.send_signal(signal.SIGINT)
    return terminal.finish()


class Follow(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.log = self.write("access.log", records(0, 3))

    def paths(self) -> Terminal:
        return Terminal("filter", "--follow", "--select", "path", "--as", "tsv", self.log)

    def test_a_half_written_line_waits_for_its_end(self) -> None:
        with self.paths() as terminal:
            terminal.wait_for("^/2$")
            append(self.log, records(3, 4) + records(4, 5)[:30])
            terminal.wait_for("^/3$")
            terminal.read(0.6)
            append(self.log, records(4, 5)[30:])
            terminal.wait_for("^/4$")
            self.assertEqual(interrupt(terminal), 0)
            self.assertEqual(terminal.screen, [f"/{n}" for n in range(5)])

    def test_rotation_loses_and_repeats_no_line(self) -> None:
        with self.paths() as terminal:
            terminal.wait_for("^/2$")
            for first in (3, 13, 23):
                append(self.log, records(first, first + 3))
                old = self.log.rename(self.folder / f"access.log.{first}")
                append(old, records(first + 3, first + 6))  # The server has not reopened it yet.
                append(self.log, records(first + 6, first + 10))
                terminal.wait_for(f"^/{first + 9}$")
            self.assertEqual(interrupt(terminal), 0)
            paths = [line for line in terminal.screen if not line.startswith("logcrunch: ")]
            self.assertEqual(paths, [f"/{n}" for n in range(33)])

    def test_truncation_starts_again_and_says_so(self) -> None:
        with Terminal("top", "status", "--follow", self.log) as terminal:
            terminal.wait_for(r"^ *200 +3 ")
            self.log.write_bytes(records(0, 1, 404))
            terminal.wait_for(r"^ *404 +1 ")
            self.assertEqual(interrupt(terminal), 0)
            self.assertRegex(terminal.screen[0], r"^logcrunch: .*access\.log.*truncated")
            rows = [line.split()[:2] for line in terminal.screen[1:]]
            self.assertEqual(rows, [["status", "count"], ["200", "3"], ["404", "1"]])

    def test_frames_fit_the_screen_and_the_final_result_is_whole(self) -> None:
        with Terminal("stats", "count by path", "--follow", self.log) as terminal:
            terminal.wait_for("^/2 ")
            append(self.log, records(3, 100))
            terminal.wait_for("more rows")
            self.assertLess(len(terminal.screen), 24)
            self.assertEqual(interrupt(terminal), 0)
            self.assertEqual(len(terminal.screen), 101)
            self.assertEqual(terminal.written.count("\x1b[?7l"), terminal.written.count("\x1b[?7h"))

    def test_a_timeline_redraws(self) -> None:
        with Terminal("timeline", "count by status", "--follow", self.log) as terminal:
            terminal.wait_for("200  3 in all")
            append(self.log, records(3, 10, 500))
            terminal.wait_for("500  7 in all")
            self.assertEqual(interrupt(terminal), 0)
            self.assertEqual(sum("in all" in line for line in terminal.screen), 2)

    def test_a_pipe_gets_only_the_final_result(self) -> None:
        with Terminal("top", "status", "--follow", self.log, stdout=subprocess.PIPE) as terminal:
            # The notice of a truncation is the only sign that it has read anything.
            for _ in range(PATIENCE):
                if "truncated" in terminal.written:
                    break
                self.log.write_bytes(records(0, 3))
                terminal.read(0.5)
                self.log.write_bytes(b"")
                terminal.read(0.5)
            self.assertEqual(interrupt(terminal), 0)
            self.assertRegex(terminal.process.stdout.read(), rb"\A200\t\d+\n\Z")
