"""The TypeScript client as its users get it: packed, and installed into a project of theirs."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

CLIENT = Path(__file__).parents[2] / "clients" / "typescript"
TOOLS = CLIENT / "node_modules"
NO_NODE = "TypeScript tests need Node.js 20 or newer, and `npm ci` in clients/typescript."
NAMES = ["@greenroom/client", "@platform/contracts-agent"]


def run(*command, cwd, variables=(), input=None):
    done = subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | dict(variables),
        input=input,
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Consumer:
    def __init__(self, folder):
        self.folder = folder

    def compile(self, sources):
        """Check `{name: text}` strictly, and leave the JavaScript beside each."""
        for name, text in sources.items():
            (self.folder / name).write_text(text)
        options = ["--strict", "--skipLibCheck", "--module", "NodeNext", "--lib", "ES2022"]
        types = ["--typeRoots", TOOLS / "@types", "--types", "node"]
        run("node", TOOLS / "typescript/bin/tsc", *options, *types, *sources, cwd=self.folder)

    def run(self, script, variables):
        return run("node", script, cwd=self.folder, variables=variables)


@pytest.fixture(scope="session")
def node():
    found = shutil.which("npm") and shutil.which("node") and TOOLS.exists()
    if not found or int(run("node", "--version", cwd=CLIENT)[1:].partition(".")[0]) < 20:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_NODE)


@pytest.fixture(scope="session")
def consumer(node, tmp_path_factory):
    # A copy, since each of pytest's processes builds its own.
    source = tmp_path_factory.mktemp("client")
    built = shutil.ignore_patterns("node_modules", "dist")
    shutil.copytree(CLIENT, source, ignore=built, dirs_exist_ok=True)
    (source / "node_modules").symlink_to(TOOLS)
    packed = source / run("npm", "pack", "--silent", cwd=source).strip()

    folder = tmp_path_factory.mktemp("consumer")
    wanted = {"dependencies": dict.fromkeys(NAMES, f"file:{packed}")}
    (folder / "package.json").write_text(json.dumps(wanted))
    run("npm", "install", "--offline", "--no-audit", cwd=folder)
    return Consumer(folder)
