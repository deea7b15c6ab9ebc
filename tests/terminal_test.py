"""What a terminal shows: tables, charts, reports, colour and the progress bar."""

import subprocess
import time
import unicodedata

from support import SAMPLES, FolderTest, run
from terminal import Terminal

ACCESS = SAMPLES / "access.log"


def cells(line: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in line)


class Drawing(FolderTest):
    def shown(self, *arguments, **options) -> Terminal:
        with Terminal(*arguments, **options) as terminal:
            self.assertEqual(terminal.finish(), 0, terminal.written)
        return terminal

    def test_everything_fits_the_screen(self) -> None:
        wide = self.write("wide.txt", ("日本語" * 80 + "\n").encode())
        for columns in (40, 80, 160):
            for arguments in (
                ("top", "agent, referrer", ACCESS),
                ("top", "line", wide),
                ("timeline", "count, max(bytes) by agent", ACCESS),
                ("report", ACCESS),
                ("report", SAMPLES / "hadoop.log"),
            ):
                with self.subTest(columns=columns, arguments=arguments):
                    widest = max(map(cells, self.shown(*arguments, columns=columns).screen))
                    self.assertLessEqual(widest, columns)
                    self.assertGreater(widest, columns // 2)

    def test_a_table_on_a_terminal_and_rows_in_a_pipe(self) -> None:
        log = self.write("in.txt", b"a\na\na\nb\n")
        screen = self.shown("top", "line", log).screen
        self.assertEqual(screen[0].split(), ["line", "count", "share"])
        self.assertEqual(screen[1].split(), ["a", "3", "75.0%", "█" * 40])
        self.assertEqual(run("top", "line", log).stdout, b"a\t3\nb\t1\n")
        self.assertEqual(self.shown("count", log).screen, ["4"])

    def test_a_timeline_has_a_strip_for_each_value(self) -> None:
        lines = [b"time=2024-03-04T10:00:00Z kind=x\n"] * 3 + [b"time=2024-03-04T10:00:09Z kind=y"]
        log = self.write("in.log", b"".join(lines))
        text = "\n".join(self.shown("timeline", "count by kind", log).screen)
        self.assertRegex(text, r"(?s)count by kind  per second.*x  3 in all.*█.*y  1 in all.*█")

    def test_colour_obeys_the_option_and_the_environment(self) -> None:
        def coloured(*options: str, **env: str) -> bool:
            return "\x1b[" in self.shown("report", ACCESS, *options, env=env).written

        self.assertTrue(coloured())
        self.assertFalse(coloured(NO_COLOR="1"))
        self.assertFalse(coloured(TERM="dumb"))
        self.assertFalse(coloured("--color", "never"))
        self.assertTrue(coloured("--color", "always", NO_COLOR="1"))

    def test_a_logs_control_bytes_never_reach_the_terminal(self) -> None:
        record = b'{"time":"2024-03-04T10:00:00Z","message":"\\u001b]0;x\\u0007"}\n'
        log = self.write("in.log", record)
        for arguments in (
            ("top", "message"),
            ("filter", "--select", "message"),
            ("timeline", "count by message"),
            ("report",),
            ("fields",),
        ):
            with self.subTest(arguments=arguments):
                self.assertIn(r"\x1B]", "\n".join(self.shown(*arguments, log).screen))

    def test_an_empty_file_says_so(self) -> None:
        empty = self.write("empty.log", b"")
        self.assertIn("no records", self.shown("report", empty).screen[0])
        self.assertIn("no records", self.shown("timeline", empty).screen[0])
        self.assertEqual(self.shown("top", "path", empty).screen[-1], "no rows")


class Progress(FolderTest):
    BLOCK = (b"x" * 1023 + b"\n") * 1024

    def feed(self, terminal: Terminal, seconds: float = 0) -> None:
        terminal.process.stdin.write(self.BLOCK)
        terminal.process.stdin.flush()
        terminal.read(seconds)

    def test_a_long_run_shows_its_rate_and_then_only_its_result(self) -> None:
        with Terminal("top", "len(line)", "--as", "tsv", stdin=subprocess.PIPE) as terminal:
            start, blocks = time.monotonic(), 0
            while "B/s" not in terminal.written:
                self.assertLess(blocks, 2000)
                self.feed(terminal, 0.02)
                blocks += 1
            self.assertGreaterEqual(time.monotonic() - start, 0.9)
            terminal.process.stdin.close()
            self.assertEqual(terminal.finish(), 0)
            self.assertEqual(terminal.screen, [f"1023\t{1024 * blocks}"])

    def test_quiet_hides_it(self) -> None:
        with Terminal("count", "-q", stdin=subprocess.PIPE) as terminal:
            for _ in range(75):
                self.feed(terminal, 0.02)
            terminal.process.stdin.close()
            self.assertEqual(terminal.finish(), 0)
            self.assertEqual(terminal.written, f"{75 * 1024}\r\n")
