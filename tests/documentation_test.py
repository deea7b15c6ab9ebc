"""Runs the examples in the README and docs/.

In a `console` block, each line that starts with "$ " is a command, and the lines up to the next
are exactly what it prints, messages included. A command may continue after a backslash.
"""

import re
import shutil
import subprocess
from collections.abc import Iterator

from support import ROOT, SAMPLES, FolderTest, shell

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page: str) -> Iterator[tuple[str, str]]:
    for block in re.findall(r"^```console\n(.*?)^```$", page, re.MULTILINE | re.DOTALL):
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, printed = re.split(r"(?<!\\)\n", example, maxsplit=1)
            yield command, printed


class Documentation(FolderTest):
    maxDiff = None

    def test_examples(self) -> None:
        checked = 0
        for page in PAGES:
            # A stand-in for the checkout, since some examples write files.
            checkout = self.folder / page.stem
            shutil.copytree(SAMPLES, checkout / "samples")
            for command, printed in examples(page.read_text(encoding="utf-8")):
                checked += 1
                with self.subTest(page=page.name, command=command):
                    script = command.replace("./dev run ", "logcrunch ")
                    result = shell(script, checkout, stderr=subprocess.STDOUT)
                    self.assertEqual(printed, result.stdout.decode())
                    self.assertTrue(result.returncode == 0 or printed, "it failed in silence")
        self.assertGreater(checked, 0)

    def test_links_lead_somewhere(self) -> None:
        for page in PAGES:
            prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
            for target in re.findall(r"\]\((?!\w+:|#)([^)#]+)", prose):
                with self.subTest(page=page.name, target=target):
                    self.assertTrue((page.parent / target).exists())
