"""Finds PostgreSQL's programs on this machine, or installs conda-forge's."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from console.errors import Unavailable

OLDEST_MAJOR = 15
DEFAULT_MAJOR = 17
DEBIAN_ROOT = Path("/usr/lib/postgresql")


def find_programs(program: str, home: Path) -> Iterator[tuple[int, Path]]:
    """Each folder that has `program`, after its major version."""
    folders = [
        *home.glob("postgresql-*/bin"),
        *map(Path, os.get_exec_path()),
        *sorted(DEBIAN_ROOT.glob("*/bin"), reverse=True),
    ]
    for folder in folders:
        found = shutil.which(program, path=folder)
        # The other programs lie beside the real file, unless that is a wrapper such as Debian's.
        if found and (real := Path(found).resolve()).name == program:
            answer = subprocess.run([found, "--version"], capture_output=True, text=True)
            if version := re.search(r"\(PostgreSQL\) (\d+)", answer.stdout):
                yield int(version[1]), real.parent


def install_programs(major: int, home: Path) -> Path:
    """Install PostgreSQL into the data folder, which needs no root, and return its `bin`."""
    import asyncio

    import rattler

    prefix = home / f"postgresql-{major}"
    cache = home / "downloads"

    async def solve_and_install() -> None:
        packages = await rattler.solve(
            ["conda-forge"],
            [f"postgresql {major}.*"],
            gateway=rattler.Gateway(cache_dir=cache),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(packages, prefix, cache_dir=cache, show_progress=False)

    print(f"Installing PostgreSQL {major} from conda-forge into {prefix} …", file=sys.stderr)
    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # py-rattler's errors have no narrower base class.
        raise Unavailable(
            f"PostgreSQL {major} could not be installed ({error}). "
            "Install it with your package manager, or set DATABASE_URL."
        ) from error
    finally:
        shutil.rmtree(cache, ignore_errors=True)
    return prefix / "bin"
