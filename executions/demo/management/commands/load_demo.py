from typing import Any

from django.core.management import BaseCommand

from executions.demo.load import load_demo


class Command(BaseCommand):
    help = "Add the sample project, unless it is there already."

    def handle(self, **options: Any) -> None:
        self.stdout.write(f"The demo is in the project “{load_demo().name}”.")
        self.stdout.flush()
