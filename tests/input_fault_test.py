"""Input that breaks. None of it may give a wrong answer with status 0, or death by a signal."""

import bz2
import gzip
import lzma
import os
import resource
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from random import Random

from support import LOGCRUNCH, PATIENCE, FolderTest, generate, limiting, output, run, start

NOBODY = 65534

Change = Callable[[Path], object]

COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    "gzip": gzip.compress,
    "xz": lzma.compress,
    "bzip2": bz2.compress,
    "zstd": lambda text: subprocess.check_output(["zstd", "--check"], input=text),
}


class DamagedArchives(FolderTest):
    def check_refused(self, archive: bytes) -> None:
        """The other input is still read, and the result goes to standard output only."""
        damaged = self.write("damaged", archive)
        sound = self.write("sound", b"a line of the sound file\n")
        result = run("count", "-e", "sound file", damaged, sound)
        self.assert_refused(result, str(damaged))
        self.assertEqual(b"1\n", result.stdout)
        kept = self.write("result.tsv", b"old\n")
        self.assert_refused(run("count", damaged, sound, "-o", kept), str(damaged))
        self.assertEqual(b"old\n", kept.read_bytes())

    def test_truncated(self) -> None:
        log = generate("syslog", 2000)
        for name, compress in COMPRESSORS.items():
            archive = compress(log)
            for size in (11, len(archive) // 2, len(archive) - 1, len(archive) * 3 // 2):
                with self.subTest(name, size=size):
                    self.check_refused((archive * 2)[:size])

    def test_one_changed_byte(self) -> None:
        log, random = generate("syslog", 2000), Random(1)
        for name, compress in COMPRESSORS.items():
            archive = compress(log)
            for position in [*random.sample(range(100, len(archive) - 100), 3), len(archive) - 3]:
                with self.subTest(name, position=position):
                    changed = bytearray(archive)
                    changed[position] ^= 0x55
                    self.check_refused(bytes(changed))

    def test_from_a_pipe(self) -> None:
        result = run("count", stdin=gzip.compress(generate("syslog", 100))[:-20])
        self.assert_refused(result, "standard input")


class FilesThatChange(FolderTest):
    LOG = b"".join(b"line %07d of a log that is still being written\n" % n for n in range(400_000))

    def interrupted(self, change: Change, *command: str) -> tuple[int, str, bytes]:
        """Makes the change while logcrunch, early in the file, waits for its reader."""
        log = self.write("live.log", self.LOG)
        with start(*command, log, env={"LOGCRUNCH_CHUNK_SIZE": "65536"}) as process:
            first = os.read(process.stdout.fileno(), 1)
            change(log)
            rest, errors = process.communicate(timeout=PATIENCE)
        return process.returncode, errors.decode(), first + rest

    def check_refused(self, change: Change) -> None:
        sorting = ["filter", "--sort", "$2"]  # It prints from the file, after it has closed it.
        for command in (["filter", "-j1"], ["filter", "-j8"], ["grep", "line"], sorting):
            with self.subTest(command=command):
                status, errors, printed = self.interrupted(change, *command)
                self.assertEqual(2, status, errors)
                self.assertIn("live.log", errors)
                self.assertTrue(self.LOG.startswith(printed), "it printed what was not in the log")

    def test_emptied(self) -> None:
        self.check_refused(lambda log: os.truncate(log, 0))

    def test_shortened_within_its_last_page(self) -> None:
        self.check_refused(lambda log: os.truncate(log, len(self.LOG) - 10))

    def test_emptied_and_filled_again(self) -> None:
        self.check_refused(lambda log: log.write_bytes(self.LOG.replace(b"line", b"LINE")))

    def test_rotated_by_renaming(self) -> None:
        def rotate(log: Path) -> None:
            log.rename(log.with_suffix(".1"))
            log.write_bytes(b"new\n")

        status, errors, printed = self.interrupted(rotate, "filter")
        self.assertEqual((0, ""), (status, errors))
        self.assertTrue(printed == self.LOG)

    def test_growing(self) -> None:
        def grow(log: Path) -> None:
            with log.open("ab") as file:
                file.write(b"half a li")

        status, errors, printed = self.interrupted(grow, "filter")
        self.assertEqual((0, ""), (status, errors))
        self.assertTrue(printed == self.LOG)


class AwkwardTrees(FolderTest):
    def test_unreadable_file_and_folder(self) -> None:
        self.write("logs/open.log", b"a\nb\n")
        self.write("logs/secret.log", b"c\n").chmod(0)
        closed = self.write("logs/closed/inner.log", b"d\n").parent
        closed.chmod(0)
        self.addCleanup(closed.chmod, 0o700)
        options = {}
        if os.geteuid() == 0:
            # Root reads everything, so another user runs a copy that lies within their reach.
            self.folder.chmod(0o755)
            copy = shutil.copy(LOGCRUNCH, self.folder)
            options = {"executable": copy, "user": NOBODY, "group": NOBODY, "extra_groups": []}
        result = run("count", self.folder / "logs", **options)
        self.assert_refused(result, "secret.log: Permission denied", "closed: Permission denied")
        self.assertEqual(b"2\n", result.stdout)

    def test_a_folder_that_contains_itself_is_read_once(self) -> None:
        logs = self.write("logs/a.log", b"a\n").parent
        (logs / "again").symlink_to(".")
        self.assertEqual("1\n", output("count", logs))

    def test_a_link_to_itself(self) -> None:
        link = self.folder / "loop"
        link.symlink_to("loop")
        self.assert_refused(run("count", link), "loop")

    def test_a_pipe_in_a_folder_is_not_waited_for(self) -> None:
        os.mkfifo(self.write("logs/a.log", b"a\n").with_name("socket"))
        self.assertEqual("1\n", output("count", self.folder / "logs"))

    def test_ten_thousand_files_with_few_descriptors(self) -> None:
        line = generate("access", 1)
        archive = gzip.compress(line)
        for number in range(10_000):
            self.write(f"{number % 50}/{number}.log", archive if number % 2 else line)
        few = limiting(resource.RLIMIT_NOFILE, 32)
        counts = output("count-by-host", "-j8", self.folder, preexec_fn=few)
        self.assertEqual(f"{line.split()[0].decode()}\t10000\n", counts)
        self.assertEqual(line.decode() * 10_000, output("filter", self.folder, preexec_fn=few))
