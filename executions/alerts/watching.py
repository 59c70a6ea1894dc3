"""Turning what is found at each look into troubles that start once and end once."""

import logging

from django.db import OperationalError, transaction
from django.utils import timezone

from console.access.models import Project
from executions.alerts.finding import Kind
from executions.alerts.kinds import KINDS
from executions.alerts.messages import tell_end, tell_start
from executions.alerts.models import Trouble
from executions.models.tree import allow_slow_steps, lock_tree

logger = logging.getLogger(__name__)


def look(project: Project) -> None:
    for kind in KINDS:
        try:
            _look_for(project, kind)
        except OperationalError:
            raise
        except Exception:  # Its troubles stay as they are, and the other kinds go on.
            logger.exception("Couldn't look for %s in %s", kind.type, project.id)


@transaction.atomic
def _look_for(project: Project, kind: Kind) -> None:
    lock_tree(f"{project.id} troubles")
    allow_slow_steps()  # A worker's first link to a page imports all the pages.
    now = timezone.now()
    ongoing = {each.key: each for each in project.troubles.filter(type=kind.type, ended_at=None)}
    for finding in list(kind.find(project, ongoing)):
        if trouble := ongoing.pop(finding.key, None):
            Trouble.objects.filter(id=trouble.id).update(calm_since=None, **vars(finding))
        else:
            tell_start(project.troubles.create(type=kind.type, **vars(finding)))
    for trouble in ongoing.values():
        trouble.calm_since = trouble.calm_since or now
        if now - trouble.calm_since >= kind.calm:
            trouble.ended_at = now
            tell_end(trouble)
        trouble.save(update_fields=["calm_since", "ended_at"])
