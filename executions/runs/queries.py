from django.db.models import Prefetch, QuerySet

from console.access.actor import Actor
from console.errors import NotFound
from executions.queries import visible
from executions.runs.models import Node, Run


def runs_with_nodes() -> QuerySet[Run]:
    nodes = Node.objects.select_related("execution")
    light = nodes.defer("work", "execution__setup", "execution__definition")
    return Run.objects.select_related("callback").prefetch_related(Prefetch("nodes", light))


def find_runs(actor: Actor) -> QuerySet[Run]:
    return visible(runs_with_nodes(), actor)


def get_run(actor: Actor, run_id: str) -> Run:
    try:
        return find_runs(actor).get(id=run_id)
    except Run.DoesNotExist:
        raise NotFound("run.not_found") from None
