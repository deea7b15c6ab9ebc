"""Runs logcrunch under a real CPU quota and a real memory cap.

Making a cgroup takes root, so this boots the kernel in LOGCRUNCH_KERNEL under QEMU's emulation,
with four processors and no network. It is not one of the default tests: see ./dev test-cgroup.
"""

import gzip
import itertools
import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from support import LOGCRUNCH, FolderTest, Result, generate

# Each job runs in a child of the cgroup that has the limit.
BOOT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t cgroup2 cgroup2 /sys/fs/cgroup
echo '+cpu +memory' > /sys/fs/cgroup/cgroup.subtree_control
cd /jobs
for job in *; do
  mkdir -p /sys/fs/cgroup/$job/inner
  read -r setting value < $job/limit
  echo "$value" > /sys/fs/cgroup/$job/$setting
  sh -c "echo 0 > /sys/fs/cgroup/$job/inner/cgroup.procs; . $job/script" > $job/out 2> $job/err
  echo $? > $job/status
done
mount -o remount,ro /
reboot -f
"""


class Cgroups(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.log = generate("access", 400_000)  # 100 MB.
        self.lines = self.log.splitlines(keepends=True)
        clients = Counter(line.split()[0] for line in self.lines)
        self.clients = sorted(b"%s\t%d" % pair for pair in clients.items())

    def run_jobs(self, jobs: list[tuple[str, str]]) -> list[Result]:
        """A job is a setting of its cgroup with a value, and a script."""
        libraries = re.findall(r"/\S+", subprocess.check_output(["ldd", LOGCRUNCH], text=True))
        files = {path: path for path in libraries}
        files["/bin/busybox"] = str(shutil.which("busybox"))
        files["/bin/logcrunch"] = str(LOGCRUNCH)
        for path, source in files.items():
            self.write(f"root{path}", Path(source).read_bytes()).chmod(0o755)
        self.write("root/boot", BOOT.encode()).chmod(0o755)
        self.write("root/log", self.log)
        self.write("root/log.gz", gzip.compress(self.log, 1))
        for name in ("dev", "proc", "sys", "tmp"):
            (self.folder / "root" / name).mkdir()
        for number, (limit, script) in enumerate(jobs):
            self.write(f"root/jobs/{number}/limit", f"{limit}\n".encode())
            self.write(f"root/jobs/{number}/script", script.encode())

        def tool(*command: str) -> None:
            subprocess.run(command, cwd=self.folder, check=True, capture_output=True, timeout=900)

        tool("mke2fs", "-t", "ext4", "-d", "root", "disk", "2G")
        tool("qemu-system-x86_64", "-accel", "tcg", "-cpu", "max", "-smp", "4", "-m", "2G",
             "-nodefaults", "-display", "none", "-no-reboot",
             "-drive", "file=disk,format=raw,if=none,id=disk", "-device", "nvme,drive=disk,serial=1",
             "-kernel", os.environ["LOGCRUNCH_KERNEL"],
             "-append", "root=/dev/nvme0n1 rootwait rw init=/boot panic=-1")
        tool("debugfs", "-R", "rdump /jobs .", "disk")
        ends = [self.folder / "jobs" / str(number) for number in range(len(jobs))]
        return [
            Result(job, int((end / "status").read_text()), (end / "out").read_bytes(),
                   (end / "err").read_bytes())
            for job, end in zip(jobs, ends)
        ]

    def test_a_cpu_quota_sets_the_threads_and_not_the_answer(self) -> None:
        cases = [("max", "", 4), ("150000", "", 2), ("20000", "", 1), ("20000", "-j8", 8)]
        results = self.run_jobs([
            (f"cpu.max {quota} 100000", f"logcrunch count-by-host --stats {option} /log")
            for quota, option, _ in cases
        ])
        for (_, _, threads), result in zip(cases, results):
            with self.subTest(result.args):
                self.assertEqual(0, result.returncode, result.stderr)
                self.assertRegex(result.stderr.decode(), rf"threads +{threads}\n")
                self.assertTrue(self.clients == sorted(result.stdout.splitlines()))

    def test_under_a_memory_cap_a_run_is_right_or_says_what_to_do(self) -> None:
        by_size = sorted(self.lines, key=lambda line: int(line.split()[9]))
        answers = {
            "count-by-host": self.clients,
            "filter --sort bytes": b"".join(by_size).splitlines(),
            "grep GET": [line[:-1] for line in self.lines if b"GET" in line],
            "top line": None,
        }
        routes = ["logcrunch {} /log", "logcrunch {} /log.gz", "cat /log | logcrunch {}"]
        cases = list(itertools.product(["64M", "128M"], answers, routes))
        results = self.run_jobs(
            [(f"memory.max {cap}", route.format(command)) for cap, command, route in cases]
        )
        for (_, command, _), result in zip(cases, results):
            with self.subTest(result.args):
                if answers[command] is None:
                    self.assert_refused(result, "--memory")
                    continue
                self.assertEqual(0, result.returncode, result.stderr)
                found = result.stdout.splitlines()
                self.assertTrue(answers[command] == (sorted(found) if "count" in command else found))
