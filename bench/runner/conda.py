"""Installs programs from conda-forge. As a script: conda.py FOLDER PROGRAM PACKAGE..."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path


def install(folder: Path, programs: Sequence[str], packages: Sequence[str]) -> None:
    """Makes sure that folder/bin has the programs, which the packages provide."""
    if all((folder / "bin" / program).exists() for program in programs):
        return
    if not shutil.which("micromamba"):
        sys.exit(
            f"{', '.join(packages)} come from conda-forge, and micromamba is not on the PATH.\n"
            f"Install micromamba, or put {', '.join(programs)} in {folder / 'bin'} yourself."
        )
    print(f"installing {' '.join(packages)} from conda-forge in {folder}", file=sys.stderr)
    action = "install" if (folder / "conda-meta").is_dir() else "create"
    channel = ["--override-channels", "--channel", "conda-forge"]
    command = ["micromamba", action, "--yes", "--quiet", "--prefix", folder, *channel, *packages]
    subprocess.run(command, stdout=sys.stderr, check=True)


if __name__ == "__main__":
    install(Path(sys.argv[1]).resolve(), [sys.argv[2]], sys.argv[3:])
