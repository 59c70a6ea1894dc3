from typing import Any

from django.core.management import BaseCommand, CommandError

from console.access.models import Project
from console.audit.log import first_break
from console.audit.models import Chain


class Command(BaseCommand):
    help = "Check every audit chain. Exits with 1 and names the first bad entry of each."

    def handle(self, **options: Any) -> None:
        # A project's first entry is its creation, so every project has a chain.
        unchained = Project.objects.exclude(id__in=Chain.objects.values("id"))
        faults = [f"{project.id}: entry 1 is missing." for project in unchained]
        for chain in Chain.objects.order_by("id"):
            if fault := first_break(chain):
                faults.append(f"{chain}: entry {fault.number} {fault.reason}.")
            else:
                self.stdout.write(f"{chain}: intact, {chain.length} entries, head {chain.head}")
        if faults:
            raise CommandError("\n".join(faults))
        self.stdout.write("The audit log is intact.")
