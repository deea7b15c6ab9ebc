"""Compressed files that are decoded in parallel give the text and errors of the serial decoder."""

import bz2
import gzip
import struct
import subprocess
import zlib
from functools import cache
from random import Random

from support import FolderTest, run


@cache
def make_log() -> bytes:
    """Returns 1.5 MB that compress to more than the size of a file that is read whole."""
    random = Random(1)
    return b"".join(b"%d %s\n" % (n, random.randbytes(20).hex().encode()) for n in range(32_000))


def split_log(size: int) -> list[bytes]:
    log = make_log()
    return [log[offset : offset + size] for offset in range(0, len(log), size)]


def pipe_through(command: str, text: bytes) -> bytes:
    return subprocess.check_output(command.split(), input=text)


def make_bgzf_member(text: bytes) -> bytes:
    """Follows section 4.1 of the SAM format specification."""
    compressor = zlib.compressobj(1, wbits=-15)
    data = compressor.compress(text) + compressor.flush()
    header = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0" + struct.pack("<H", len(data) + 25)
    return header + data + struct.pack("<II", zlib.crc32(text), len(text))


@cache
def make_compressed_logs() -> dict[str, bytes]:
    xz = "xz -0 -T2 --block-size=200000"
    return {
        "bzip2": bz2.compress(make_log(), 1),
        "bzip2 streams": b"".join(bz2.compress(part, 1) for part in split_log(250_000)),
        "xz": pipe_through(xz, make_log()),
        "xz streams": b"".join(pipe_through(xz, part) for part in split_log(700_000)),
        "zstd frames": b"".join(pipe_through("zstd -1", part) for part in split_log(200_000)),
        "pzstd": b"".join(pipe_through("pzstd -1 -q -c", part) for part in split_log(400_000)),
        "BGZF": b"".join(map(make_bgzf_member, [*split_log(9_000), b""])),
    }


class ParallelDecodingTest(FolderTest):
    def assert_decoded(self, stored: bytes, expected: bytes, *options: str) -> None:
        result = run("filter", "-j3", *options, self.write("log", stored))
        self.assertEqual((0, b""), (result.returncode, result.stderr))
        self.assertTrue(result.stdout == expected, "the decoded text differs")

    def assert_serial_error(self, stored: bytes) -> None:
        path = self.write("log", stored)
        serial, parallel = (run("count", threads, path) for threads in ("-j1", "-j3"))
        self.assert_refused(parallel, str(path), "byte")
        self.assertEqual((serial.stderr, serial.stdout), (parallel.stderr, parallel.stdout))

    def test_valid_files(self) -> None:
        for name, stored in make_compressed_logs().items():
            with self.subTest(name):
                self.assert_decoded(stored, make_log())

    def test_members_that_cannot_be_split(self) -> None:
        for name, stored in make_compressed_logs().items():
            with self.subTest(name):
                joined = stored + b"\0" * 8 + gzip.compress(b"middle\n") + stored + b"\0" * 4
                self.assert_decoded(joined, make_log() + b"middle\n" + make_log())

    def test_block_larger_than_the_memory_limit(self) -> None:
        """A bzip2 block of runs expands 50 times, so the serial decoder restarts in mid-stream."""
        text = make_log() + (b"x" * 999 + b"\n") * 6_000 + b"last\n"
        self.assert_decoded(bz2.compress(text, 1), text, "--memory", "16MB")

    def test_several_files(self) -> None:
        logs = make_compressed_logs()
        result = run("count", "-j3", *(self.write(name, stored) for name, stored in logs.items()))
        self.assertEqual((0, b"%d\n" % (32_000 * len(logs))), (result.returncode, result.stdout))

    def test_early_exit(self) -> None:
        expected = b"".join(make_log().splitlines(keepends=True)[:20_000])
        for name, stored in make_compressed_logs().items():
            with self.subTest(name):
                self.assert_decoded(stored, expected, "-n", "20000")

    def test_truncated_files(self) -> None:
        for name, stored in make_compressed_logs().items():
            for size in (len(stored) * 4 // 5, len(stored) - 1):
                with self.subTest(name, size=size):
                    self.assert_serial_error(stored[:size])

    def test_changed_bytes(self) -> None:
        """The last bytes are checksums of a whole stream, which no segment covers."""
        for name, stored in make_compressed_logs().items():
            for offset in (len(stored) * 4 // 5, len(stored) - 3):
                with self.subTest(name, offset=offset):
                    changed = bytearray(stored)
                    changed[offset] ^= 0x55
                    self.assert_serial_error(bytes(changed))

    def test_trailing_text(self) -> None:
        for name, stored in make_compressed_logs().items():
            with self.subTest(name):
                self.assert_serial_error(stored + b"text after the last member\n")
