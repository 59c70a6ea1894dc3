"""The private PostgreSQL in a data folder, shared by every command that runs on that folder."""

import fcntl
import hashlib
import json
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from console.errors import Unavailable
from console.local import pgvector
from console.local.home import try_lock
from console.local.programs import DEFAULT_MAJOR, OLDEST_MAJOR, find_programs, install_programs

NAME = "greenroom"
PORT = 5432  # Only a part of the socket's name: nothing listens on TCP.
SOCKET_NAME = f".s.PGSQL.{PORT}"
LONGEST_SOCKET_PATH = 103  # Linux allows 107 bytes, macOS 103.
UTF8_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
KEEPER = Path(__file__).with_name("keeper.py")


class PrivateDatabase:
    def __init__(self, home: Path, *, durable: bool = True) -> None:
        self.home = home
        self.durable = durable
        self.folder = home / "database"
        self.data = self.folder / "data"
        self.log = home / "database.log"
        # Commands share a lock on the first; the server's processes hold one on the second.
        self._users_file = home / "database-users.lock"
        self._server_file = home / "database-server.lock"
        self._keeper: subprocess.Popen[bytes] | None = None

    @property
    def exists(self) -> bool:
        return self.data.exists()

    @property
    def url(self) -> str:
        return f"postgres://{NAME}@/{NAME}?host={quote(str(self.socket_folder))}&port={PORT}"

    @property
    def socket_folder(self) -> Path:
        path = os.fsencode(self.folder / SOCKET_NAME)
        if len(path) <= LONGEST_SOCKET_PATH and b"," not in path:  # A comma would part two hosts.
            return self.folder
        # Not TMPDIR, since commands with different environments must agree.
        return Path("/tmp") / f"greenroom-{hashlib.sha256(path).hexdigest()[:16]}"

    @contextmanager
    def running(self) -> Iterator[None]:
        """Create and start the server as needed. Whoever leaves last stops it."""
        with self._users_file.open("a") as users:
            fcntl.flock(users, fcntl.LOCK_SH)
            try:
                self.ensure_running()
                yield
            finally:
                if try_lock(users):
                    self._stop()

    def ensure_running(self) -> None:
        launched = False
        while not self._is_ready():
            with self._server_file.open("a") as server_lock:
                if try_lock(server_lock):
                    if launched:
                        raise Unavailable(f"PostgreSQL did not start. {self._log_ending()}")
                    self._launch(server_lock.fileno())
                    launched = True
            time.sleep(0.01)

    def revive(self) -> None:
        """Start the server again if it has died. Cheap enough to call every second."""
        if self._keeper is None or self._keeper.poll() is not None:
            self.ensure_running()

    def fetch_pgvector(self) -> None:
        pgvector.fetch(self._major, self._programs, self.home)

    @property
    def _major(self) -> int:
        return int((self.data / "PG_VERSION").read_text())

    def server_pid(self) -> int:
        return int(self._pid_file_lines()[0])

    def _pid_file_lines(self) -> list[str]:
        return (self.data / "postmaster.pid").read_text().splitlines()

    def _is_ready(self) -> bool:
        with suppress(OSError), socket.socket(socket.AF_UNIX) as probe:
            probe.connect(str(self.socket_folder / SOCKET_NAME))
            return self._pid_file_lines()[-1].strip() == "ready"
        return False

    def _launch(self, server_lock: int) -> None:
        self._check_reachable()
        self._make_private_folder(self.folder)
        self._make_private_folder(self.socket_folder)
        if not self.exists:
            self._create()
        # Holding the server's lock proves these stale, even if their process id is in use again.
        (self.data / "postmaster.pid").unlink(missing_ok=True)
        (self.socket_folder / f"{SOCKET_NAME}.lock").unlink(missing_ok=True)
        options = {
            "listen_addresses": "",
            "port": PORT,
            "unix_socket_directories": f'"{self.socket_folder}"',
            "fsync": self.durable,
            # Statements and their details quote users' data.
            "log_min_error_statement": "panic",
            "log_error_verbosity": "terse",
            "log_checkpoints": False,
            **pgvector.server_options(self._programs, self.home),
        }
        command = [str(self._programs / "postgres"), "-D", str(self.data)]
        command += [f"--{name}={value}" for name, value in options.items()]
        server = {"args": command, "pass_fds": [server_lock], **self._as_owner}
        with self.log.open("a") as log:
            self._keeper = subprocess.Popen(
                [sys.executable, "-I", "-S", KEEPER, self._users_file, json.dumps(server)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[server_lock],
                start_new_session=True,
            )

    def _stop(self) -> None:
        with self._server_file.open("a") as server_lock:
            if not try_lock(server_lock):
                with suppress(FileNotFoundError, ProcessLookupError):
                    os.kill(self.server_pid(), signal.SIGINT)
                    fcntl.flock(server_lock, fcntl.LOCK_EX)
        if self.socket_folder != self.folder:
            with suppress(OSError):
                self.socket_folder.rmdir()

    def _create(self) -> None:
        """Build the cluster under another name, so that an interrupted attempt leaves none."""
        draft = self.folder / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        self._run(
            "initdb",
            f"--pgdata={draft}",
            f"--username={NAME}",
            "--auth=trust",  # The socket's folder is the lock on the door.
            "--encoding=UTF8",
            "--locale=C",  # An order that no upgrade of the C library changes under an index.
            f"--lc-ctype={UTF8_LOCALE}",
            *([] if self.durable else ["--no-sync"]),
        )
        self._run(
            "postgres", "--single", "-D", str(draft), "postgres", sql=f"CREATE DATABASE {NAME}"
        )
        draft.rename(self.data)

    def _run(self, program: str, *arguments: str, sql: str = "") -> None:
        command = [str(self._programs / program), *arguments]
        done = subprocess.run(command, input=sql, capture_output=True, text=True, **self._as_owner)
        if done.returncode:
            raise Unavailable(f"The database could not be created. {done.stderr.strip()}")

    def _log_ending(self) -> str:
        lines = self.log.read_text(errors="replace").splitlines()
        return "\n".join([f"{self.log} ends:", *lines[-5:]])

    @cached_property
    def _programs(self) -> Path:
        """The folder of a PostgreSQL whose major version can read the data."""
        needed = self._major if self.exists else None
        for major, folder in find_programs("postgres", self.home):
            fits = major == needed if needed else major >= OLDEST_MAJOR
            if fits and self._owner_can_enter(folder):
                return folder
        return install_programs(needed or DEFAULT_MAJOR, self.home)

    @cached_property
    def _as_owner(self) -> dict[str, Any]:
        """Popen's options for PostgreSQL's programs, which refuse to run as root."""
        options = {"cwd": "/", "env": {"PATH": os.defpath, "LC_ALL": "C"}}
        if os.geteuid() != 0:
            return options
        if self.folder.exists() and self.folder.stat().st_uid != 0:
            user, group = self.folder.stat().st_uid, self.folder.stat().st_gid
        else:
            try:
                account = pwd.getpwnam("postgres")
            except KeyError:
                account = pwd.getpwnam("nobody")
            user, group = account.pw_uid, account.pw_gid
        return {**options, "user": user, "group": group, "extra_groups": []}

    def _owner_can_enter(self, folder: Path) -> bool:
        return subprocess.run(["test", "-x", folder], **self._as_owner).returncode == 0

    def _check_reachable(self) -> None:
        if not self._owner_can_enter(self.home):
            raise Unavailable(
                f"PostgreSQL won't run as root, and its own user can't enter {self.home}. "
                "Set GREENROOM_HOME to a folder that it can reach, such as /var/lib/greenroom, "
                "or run Greenroom as an ordinary user."
            )

    def _make_private_folder(self, folder: Path) -> None:
        user = self._as_owner.get("user", os.geteuid())
        folder.mkdir(mode=0o700, exist_ok=True)
        if folder.lstat().st_uid not in (user, os.geteuid()):
            raise Unavailable(f"{folder} belongs to another user. Run Greenroom as that user.")
        os.chown(folder, user, self._as_owner.get("group", -1))
        folder.chmod(0o700)
