import os
import re
import socket
import subprocess
import sys
from pathlib import Path

from tests.peers.model import say

PAGE = Path(__file__).parents[3] / "docs" / "calling-service.md"


def test_the_manuals_commands_end_in_a_verified_callback(live_server, worker, api, model, settings):
    settings.CALLBACK_RETRY_SECONDS = 0.1
    model.respond(say({"urgent": True}))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    variables = {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "API": live_server.url + api.prefix,
        "KEY": api.token,
        "PROVIDER": "test",
        "MODEL": "small",
        "PORT": str(port),
    }
    script = "".join(re.findall(r"```sh\n(.*?)```", PAGE.read_text(), re.DOTALL))
    done = subprocess.run(["bash", "-ec", script], env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Verified: COMPLETED {'urgent': True}" in done.stdout
