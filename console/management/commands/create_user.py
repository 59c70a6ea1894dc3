import os
import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import transaction

from console.access.actions.members import create_user
from console.access.actions.projects import ensure_project
from console.access.actor import Actor
from console.access.roles import MEMBER_ROLES, Role


class Command(BaseCommand):
    help = "Add a member, or reset a password. Reads GREENROOM_PASSWORD, or asks."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--project", required=True, metavar="NAME")
        parser.add_argument("--role", required=True, choices=[role.value for role in MEMBER_ROLES])

    def handle(self, *, email: str, project: str, role: str, **options: Any) -> None:
        password = os.environ.get("GREENROOM_PASSWORD") or ask_for_password()
        with transaction.atomic():
            actor = Actor.system(ensure_project(name=project))
            member = create_user(actor=actor, email=email, password=password, role=Role(role))
        self.stdout.write(f"{member} can sign in to {member.project} as {member.role}.")


def ask_for_password() -> str:
    if not sys.stdin.isatty():
        raise CommandError("There is no terminal to ask on. Set GREENROOM_PASSWORD.")
    password = getpass("Password: ")
    if getpass("Password again: ") != password:
        raise CommandError("The passwords differ. Nothing was changed.")
    return password
