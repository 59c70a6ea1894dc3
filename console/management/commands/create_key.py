import json
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand
from django.db import transaction

from console.access.actions.keys import create_key
from console.access.actions.projects import ensure_project
from console.access.actor import Actor
from console.access.roles import Role


class Command(BaseCommand):
    help = "Create an API key, and its project if need be. Prints one line of JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True, metavar="NAME")
        parser.add_argument("--role", choices=Role.values, default=Role.OWNER.value)
        parser.add_argument("--service", default="api", metavar="NAME", help="who will use the key")
        parser.add_argument("--rate-limit", type=int, metavar="N", help="requests a minute")

    def handle(
        self, *, project: str, role: str, service: str, rate_limit: int | None, **options: Any
    ) -> None:
        with transaction.atomic():
            actor = Actor.system(ensure_project(name=project))
            key, token = create_key(
                actor=actor, service=service, role=Role(role), rate_limit=rate_limit
            )
        self.stdout.write(json.dumps({"projectId": key.project_id, "key": token}))
