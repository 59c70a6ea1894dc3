"""Fetches pgvector for the private PostgreSQL, the first time that something needs it."""

import fcntl
import shutil
import subprocess
import tempfile
from pathlib import Path

from console.local.programs import DEBIAN_ROOT, install_packages, install_programs

FOLDER = "pgvector"
DEBIAN_SETTING = "extension_destdir"  # A second root for extensions, which needs no root user.


def server_options(programs: Path, home: Path) -> dict[str, str]:
    """With these, a running server finds what `fetch` adds."""
    return {DEBIAN_SETTING: str(home / FOLDER)} if _is_debians(programs) else {}


def fetch(major: int, programs: Path, home: Path) -> None:
    """Debian's server, and the one that we installed, can load it at once.

    Any other gives way to conda-forge's, of the same major version, when it next starts.
    """
    with (home / "pgvector.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _is_debians(programs):
            if not any(home.glob(f"postgresql-{major}/conda-meta/pgvector-*")):
                install_programs(major, home, "pgvector")
            return
        places = {
            "lib": home / FOLDER / f"usr/lib/postgresql/{major}/lib",
            "share/extension": home / FOLDER / f"usr/share/postgresql/{major}/extension",
        }
        if not (missing := {part: place for part, place in places.items() if not place.exists()}):
            return
        with tempfile.TemporaryDirectory(dir=home) as folder:
            wanted = [f"postgresql {major}.*", "pgvector"]
            install_packages("pgvector", wanted, Path(folder), home, alone=True)
            for part, place in missing.items():
                place.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(Path(folder, part), place)


def _is_debians(programs: Path) -> bool:
    if not programs.is_relative_to(DEBIAN_ROOT):
        return False
    described = subprocess.run([programs / "postgres", "--describe-config"], capture_output=True)
    return DEBIAN_SETTING.encode() in described.stdout
