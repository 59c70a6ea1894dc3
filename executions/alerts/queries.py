from django.db.models import QuerySet

from console.access.models import Project
from executions.alerts.models import Trouble
from executions.alerts.shapes import TroubleQuery


def find_troubles(project: Project, query: TroubleQuery) -> QuerySet[Trouble]:
    return (
        project.troubles.filter(ended_at=None) if query.status == "open" else project.troubles.all()
    )


def wrong_now(project: Project) -> list[Trouble]:
    """What is broken comes before what only waits. One that has calmed down is left out."""
    found = project.troubles.filter(ended_at=None, calm_since=None).order_by("-id")
    return sorted(found, key=lambda trouble: trouble.tone != "danger")
