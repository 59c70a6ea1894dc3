"""Runs the private PostgreSQL for as long as any process holds a lock on the users' file.

It is a process of its own, so that the server outlives the command that started it while another
needs it, and stops after the last one even if that was killed. It imports little, to stay small.
"""

import fcntl
import json
import signal
import subprocess
import sys
import threading
from pathlib import Path


def keep(users_file: str, server: subprocess.Popen[bytes]) -> None:
    def stop_when_unused() -> None:
        with Path(users_file).open() as users:
            fcntl.flock(users, fcntl.LOCK_EX)
            server.send_signal(signal.SIGINT)
            server.wait()

    signal.signal(signal.SIGTERM, lambda *_: server.send_signal(signal.SIGINT))
    threading.Thread(target=stop_when_unused, daemon=True).start()
    server.wait()


if __name__ == "__main__":
    keep(sys.argv[1], subprocess.Popen(**json.loads(sys.argv[2])))
