from typing import Any

from django.db import transaction
from django.utils import timezone

from console.access.actor import Actor
from console.audit.log import record
from console.errors import Conflict, Invalid
from executions.callbacks.actions import begin_round
from executions.callbacks.models import Callback
from executions.files.actions import take, take_again
from executions.lifecycle import settling, starting
from executions.lifecycle.indexing import add_words
from executions.models import Execution
from executions.models.content import Extras, exchanges
from executions.models.tree import lock_tree
from executions.plans.plan import AgentChoice, Plan
from executions.runs.models import AgentRunStrategy, Node, NodeRole, NodeState, Run
from executions.runs.queries import get_run, runs_with_nodes, sent_to
from executions.runs.shapes import AgentRunCreateRequest, AgentRunRetryRequest, NodeRequest

NODE_FINISHED = "runs.node_finished"
KEPT_WHEN_RUN_AGAIN = [
    "project_id",
    "strategy",
    "user",
    "source_service",
    "source_ref",
    "correlation_id",
    "metadata",
]


@transaction.atomic
def start_run(*, actor: Actor, write: AgentRunCreateRequest) -> Run:
    run = Run.objects.create(
        project=actor.project,
        strategy=write.strategy,
        source_service=actor.service,
        **write.correlation(),
    )
    cast = [(NodeRole.SPECIALIST, node) for node in write.agents]
    cast += [(NodeRole.AGGREGATOR, write.aggregator)] if write.aggregator else []
    nodes = [
        Node(key=node.key, role=role, work=_plan(run, node).model_dump()) for role, node in cast
    ]
    attachments = take(actor, write.attachments, models=_models(nodes))
    extras = Extras(_values(nodes, write.variables), attachments)
    _launch(run, nodes, write.input, extras, write.callback.url if write.callback else None)
    return run


def _launch(
    run: Run, nodes: list[Node], input: Any, extras: Extras, callback_url: str | None
) -> None:
    for position, node in enumerate(nodes):
        node.run, node.position = run, position
    Node.objects.bulk_create(nodes)
    independent = [node for node in nodes if not dependencies(run, node, nodes)]
    first, *_ = [_start(run, node, input, extras) for node in independent]
    if callback_url:
        run.callback = Callback.objects.create(
            kind=Callback.Kind.RUN, kept_with=first, url=callback_url
        )
        run.save(update_fields=["callback"])


@transaction.atomic
def cancel_run(*, actor: Actor, run_id: str) -> Run:
    """One that has finished stays as it is."""
    run = _lock(get_run(actor, run_id).id)
    if run.finished_at is None:
        stop_run(run, f"Its run was cancelled by {actor.name}.")
        record(actor, "run.cancelled", run)
    return run


def stop_run(run: Run, reason: str) -> None:
    """Under its lock."""
    run.cancelled = True
    _finish(run, reason)


@transaction.atomic
def run_again(*, actor: Actor, run_id: str, write: AgentRunRetryRequest) -> Run:
    """A new run with the same nodes, callback and correlation."""
    earlier = _lock(get_run(actor, run_id).id)
    if earlier.finished_at is None:
        raise Conflict("execution.not_finished", "Wait until the run has finished, or cancel it.")
    if earlier.nodes.filter(execution__is_erased=True).exists():
        raise Conflict("execution.not_retryable", "Its user was erased, with all that was sent.")
    said = sent_to(earlier)
    if (input := said.input if write.input is None else write.input) is None:
        raise Invalid({"input": "The run's input was redacted. Send it again."})
    run = Run.objects.create(**{name: getattr(earlier, name) for name in KEPT_WHEN_RUN_AGAIN})
    nodes = [Node(**fields) for fields in earlier.nodes.values("key", "role", "work")]
    for node in nodes:
        node.work["label"] = ""  # It repeats a version, wherever the label would send it now.
    attachments = take_again(actor, write.attachments, said.attachments, models=_models(nodes))
    extras = Extras(_values(nodes, said.variables | write.variables), attachments)
    _launch(run, nodes, input, extras, earlier.callback.url if earlier.callback else None)
    record(actor, "run.repeated", earlier, runId=run.id)
    return run


def _plan(run: Run, node: NodeRequest) -> Plan:
    if isinstance(node, AgentChoice):  # In a rollout, all of a run's nodes draw one lot.
        return Plan.for_agent(run.project, node, run.user or run.id)
    return Plan.inline(node)


def _models(nodes: list[Node]) -> set[str]:
    return {node.work["model"] for node in nodes}


def _values(nodes: list[Node], given: dict[str, str]) -> dict[str, str]:
    """Every node holds the values of all, so that the later ones find theirs."""
    taken = (Plan(**node.work).take(given) for node in nodes)
    return {name: text for values in taken for name, text in values.items()}


def dependencies(run: Run, node: Node, nodes: list[Node]) -> list[Node]:
    if run.strategy == AgentRunStrategy.PARALLEL and node.role == NodeRole.SPECIALIST:
        return []
    return nodes[: node.position]


@transaction.atomic
def advance_run(run_id: str) -> None:
    """Start what has become ready. The lock lets only one caller start each node."""
    run = _lock(run_id)
    nodes = list(run.nodes.all())
    if run.finished_at:
        return
    if failed := run.first_failure:
        _finish(run, f"The node “{failed.key}” didn't complete, so its run can't.")
    elif all(node.state == NodeState.COMPLETED for node in nodes):
        _finish(run)
    else:
        for node in nodes:
            needed = dependencies(run, node, nodes)
            is_ready = all(each.state == NodeState.COMPLETED for each in needed)
            if node.state == NodeState.PENDING and is_ready:
                _start(run, node, *_input_after(needed))


def _lock(run_id: str) -> Run:
    lock_tree(run_id)
    return runs_with_nodes().get(id=run_id)


def _finish(run: Run, reason_to_stop: str = "") -> None:
    """Nodes that are at work stop, and those that wait are skipped."""
    for node in run.nodes.all():
        if node.execution is None:
            node.skipped = True
            node.save(update_fields=["skipped"])
        elif node.execution.finished_at is None:
            settling.cancel(node.execution, reason_to_stop)
    run.finished_at = timezone.now()
    run.save(update_fields=["finished_at", "cancelled"])
    if run.callback:
        begin_round(run.callback)


def _input_after(needed: list[Node]) -> tuple[dict[str, Any], Extras]:
    done = {node.key: node.execution for node in needed if node.execution}
    said = exchanges(done.values())
    outputs = {key: said[execution.id].output for key, execution in done.items()}
    first = said[done[needed[0].key].id]
    return {"input": first.input, "outputs": outputs}, first.extras


def _start(run: Run, node: Node, input: Any, extras: Extras) -> Execution:
    execution = Execution(
        project_id=run.project_id,
        tree=run.id,
        user=run.user,
        source_service=run.source_service,
        source_ref=run.source_ref,
        correlation_id=run.correlation_id,
        listeners=[NODE_FINISHED],
        **node.work,
    )
    node.execution = starting.accept(execution, input, extras)
    add_words(execution, run.metadata)
    node.save(update_fields=["execution"])
    return execution
