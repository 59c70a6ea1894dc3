from typing import Any

from django.apps import AppConfig
from django.db.migrations import Migration
from django.db.models.signals import post_migrate


class OverviewConfig(AppConfig):
    name = "executions.overview"

    def ready(self) -> None:
        post_migrate.connect(_count_again, sender=self)


def _count_again(plan: list[tuple[Migration, bool]] | None = None, **signal: Any) -> None:
    """A migration may empty the sums. Until they are refilled, pages would read every execution."""
    from executions.overview.rollup import roll_up

    if any(each.app_label == "overview" and not backwards for each, backwards in plan or []):
        roll_up()
