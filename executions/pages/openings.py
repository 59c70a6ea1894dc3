"""The first words that lists show."""

from collections.abc import Sequence

from django.db.models import F

from console.access.actor import Actor
from console.access.roles import Permission
from console.audit.readings import log_reading
from console.db.paging import Row
from executions.models import Execution, Traffic, Words
from executions.models.readings import log_work


def of_executions(actor: Actor, executions: Sequence[Execution]) -> dict[str, str]:
    """By id. An auditor gets none."""
    if not (executions and actor.may(Permission.HANDLE_WORK)):
        return {}
    found = dict(Words.objects.filter(execution__in=executions).values_list("execution", "opening"))
    log_work(actor, [each for each in executions if found.get(each.id)])
    return found


def of_wholes(actor: Actor, wholes: Sequence[Row]) -> dict[str, str]:
    """Likewise for sessions or runs, each by its first execution that isn't redacted."""
    if not (wholes and actor.may(Permission.HANDLE_WORK)):
        return {}
    by_id = {whole.pk: whole for whole in wholes}
    words = Words.objects.filter(part_of__in=by_id).exclude(part_of="")
    firsts = words.order_by("part_of", "execution").distinct("part_of").values("execution")
    quoted = (
        Execution.objects.filter(id__in=firsts)
        .only("user", "redacted_at", "traffic", "root")
        .annotate(whole=F("words__part_of"), opening=F("words__opening"))
    )
    shown = [each for each in quoted if each.opening]
    log_reading(actor, [by_id[each.whole] for each in shown])
    # A turn in a group's conversation, or a trial, may hold another customer's words.
    log_work(
        actor,
        [
            each
            for each in shown
            if each.traffic == Traffic.TRIAL or each.user != getattr(by_id[each.whole], "user", "")
        ],
    )
    return {each.whole: each.opening for each in shown}
