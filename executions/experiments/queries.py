from collections.abc import Iterable

from django.db.models import Count, Exists, F, OuterRef, Prefetch, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from agents.resources.queries import get_resource
from console.access.actor import Actor
from console.audit.readings import log_reading
from console.db.paging import ListQuery
from console.errors import Conflict, Invalid, NotFound
from executions.experiments.models import (
    Case,
    Experiment,
    ExperimentStatus,
    Holder,
    TestSet,
    Variant,
)
from executions.models.queries import visible
from executions.models.readings import log_origins
from executions.models.tree import lock_tree


class ExperimentQuery(ListQuery):
    status: ExperimentStatus | None = None
    agent_id: str = ""
    test_set_id: str = ""
    label_request_id: str = ""


class CaseQuery(ListQuery):
    worse: bool = False
    changed: bool = False


def with_summary(experiments: QuerySet[Experiment]) -> QuerySet[Experiment]:
    variants = Variant.objects.select_related("agent").defer("setup")
    cases = Case.objects.filter(experiment=OuterRef("id")).values("experiment")
    count = Coalesce(Subquery(cases.annotate(n=Count("id")).values("n")), 0)
    return experiments.annotate(case_count=count).prefetch_related(Prefetch("variants", variants))


def find_experiments(actor: Actor, query: ExperimentQuery | None = None) -> QuerySet[Experiment]:
    found = with_summary(visible(Experiment.objects.all(), actor))
    if query and query.status:
        found = found.filter(status=query.status)
    if query and query.test_set_id:
        found = found.filter(test_set=query.test_set_id)
    if query and query.label_request_id:
        found = found.filter(label_request=query.label_request_id)
    if query and query.agent_id:
        found = found.filter(
            Exists(Variant.objects.filter(experiment=OuterRef("id"), agent=query.agent_id))
        )
    return found


def get_experiment(actor: Actor, experiment_id: str) -> Experiment:
    try:
        return find_experiments(actor).get(id=experiment_id)
    except Experiment.DoesNotExist:
        raise NotFound("experiment.not_found") from None


def lock_experiment(actor: Actor, experiment_id: str) -> Experiment:
    """As it stands under the one lock that it shares with its executions."""
    lock_tree(get_experiment(actor, experiment_id).id)
    return get_experiment(actor, experiment_id)


def lock_draft(actor: Actor, experiment_id: str) -> Experiment:
    experiment = lock_experiment(actor, experiment_id)
    if experiment.status != ExperimentStatus.DRAFT:
        raise Conflict(
            "experiment.already_started", "It has started, so it can't change. Make a copy of it."
        )
    return experiment


def get_test_set(actor: Actor, test_set_id: str) -> TestSet:
    return get_resource(TestSet, actor.project, test_set_id)


def usable_test_set(actor: Actor, test_set_id: str) -> TestSet:
    """One that a request's `testSetId` names."""
    if not (test_set := TestSet.live(actor.project).filter(id=test_set_id).first()):
        raise Invalid({"testSetId": "There is no such test set, or it is archived."})
    return test_set


def log_cases(actor: Actor, holder: Holder, cases: Iterable[Case] | None = None) -> None:
    """These, or all of the holder's. One that was taken from real work is a reading of that."""
    shown = holder.cases.all()
    if cases is not None:
        shown = shown.filter(id__in=[case.id for case in cases])
    log_reading(actor, [holder])
    log_origins(actor, shown, F("source"), F("quoted"))


def get_case(holder: Holder, case_id: str) -> Case:
    if case := holder.cases.filter(id=case_id).first():
        return case
    if isinstance(holder, TestSet):
        raise NotFound("test_set.case_not_found", "This test set has no such case.")
    raise NotFound("experiment.case_not_found", "This experiment has no such case.")


def find_cases(experiment: Experiment, query: CaseQuery) -> QuerySet[Case]:
    cases = experiment.cases.filter(got_worse=True) if query.worse else experiment.cases.all()
    return cases.filter(Q(calls_changed=True) | Q(answer_change__gt=0)) if query.changed else cases
