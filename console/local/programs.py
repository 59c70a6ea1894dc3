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


def install_programs(major: int, home: Path, *extensions: str) -> Path:
    """Install PostgreSQL into the data folder, which needs no root, and return its `bin`."""
    prefix = home / f"postgresql-{major}"
    name = " with ".join([f"PostgreSQL {major}", *extensions])
    print(f"Installing {name} from conda-forge into {prefix} …", file=sys.stderr)
    install_packages(name, [f"postgresql {major}.*", *extensions], prefix, home)
    return prefix / "bin"


def install_packages(
    name: str, wanted: list[str], prefix: Path, home: Path, *, alone: bool = False
) -> None:
    """What the folder has already stays as it is, since a server may be running from it."""
    import asyncio

    import rattler

    cache = home / "downloads"

    async def solve_and_install() -> None:
        present = [
            rattler.PrefixRecord.from_path(each) for each in prefix.glob("conda-meta/*.json")
        ]
        packages = await rattler.solve(
            ["conda-forge"],
            wanted,
            gateway=rattler.Gateway(cache_dir=cache),
            virtual_packages=rattler.VirtualPackage.detect(),
            locked_packages=present,
        )
        chosen = [package for package in packages if not alone or package.name.normalized == name]
        await rattler.install(chosen, prefix, cache_dir=cache, show_progress=False)

    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # py-rattler's errors have no narrower base class.
        raise Unavailable(
            f"{name} could not be installed ({error}). "
            "Install it with your package manager, or set DATABASE_URL."
        ) from error
    finally:
        shutil.rmtree(cache, ignore_errors=True)
