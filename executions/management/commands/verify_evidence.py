from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from executions.evidence.manifest import fingerprint
from executions.evidence.verifying import Unverified, read_key, verify


class Command(BaseCommand):
    help = "Check an evidence pack. Exits with 1 and names what was changed, added or left out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="The zip, or the folder that it unpacks to.")
        parser.add_argument(
            "--key", type=Path, required=True, metavar="PEM", help="The public key's file."
        )

    def handle(self, *, file: Path, key: Path, **options: Any) -> None:
        try:
            about = verify(file, public_key := read_key(key))
        except Unverified as error:
            self.stderr.write("\n".join(["The pack is not verified.", *error.args]))
            raise SystemExit(1) from None
        agents = "all" if about["agentIds"] is None else ", ".join(about["agentIds"])
        self.stdout.write(
            "The pack is intact.\n"
            f"Project: {about['projectId']}\n"
            f"Period:  {about['since']} to {about['until']}\n"
            f"Agents:  {agents}\n"
            f"Made:    {about['madeAt']}\n"
            f"Key:     {fingerprint(public_key)}"
        )
        if fault := about["auditChain"]["fault"]:
            self.stdout.write(f"It reports that the audit log was not intact: {fault}")
