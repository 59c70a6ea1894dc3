"""A run as `runs/drawing.html` draws it: stages in order, each of nodes that run side by side."""

from itertools import groupby
from typing import NamedTuple

from agents.models import Agent
from executions.pages.causes import explain
from executions.runs.actions import dependencies
from executions.runs.models import Node, NodeState, Run

WITHOUT_EXECUTION = {
    NodeState.PENDING: "Waits for the nodes before it",
    NodeState.SKIPPED_DEPENDENCY: "A node before it didn't complete",
}


class Box(NamedTuple):
    node: Node
    runs: str
    remark: str


def stages_of(run: Run) -> list[list[Box]]:
    nodes = list(run.nodes.all())
    work = dict(run.nodes.values_list("pk", "work"))
    agents = Agent.objects.filter(id__in=[each.get("agent_id") for each in work.values()])
    names = dict(agents.values_list("id", "name"))

    def box(node: Node) -> Box:
        its = work[node.pk]
        agent = names.get(its.get("agent_id"))
        return Box(
            node, f"{agent} v{its['agent_version']}" if agent else its["model"], _remark(node)
        )

    stages = groupby(nodes, lambda node: len(dependencies(run, node, nodes)))
    return [[box(node) for node in stage] for _, stage in stages]


def _remark(node: Node) -> str:
    if node.execution is None:
        return WITHOUT_EXECUTION[node.state]
    return node.execution.error_code and explain(node.execution.error_code).title
