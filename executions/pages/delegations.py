"""The tree of delegations that an execution is part of."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import F, Q

from executions.models import Execution


@dataclass(frozen=True)
class Branch:
    execution: Execution
    children: list["Branch"]

    @property
    def executions(self) -> list[Execution]:
        return [self.execution, *(each for child in self.children for each in child.executions)]

    @property
    def tokens(self) -> int | None:
        counts = [n for each in self.executions for n in (each.input_tokens, each.output_tokens)]
        known = [count for count in counts if count is not None]
        return sum(known) if known else None

    @property
    def cost(self) -> Decimal | None:
        known = [each.cost_usd for each in self.executions if each.cost_usd is not None]
        return sum(known, Decimal(0)) if known else None


def delegation_tree(execution: Execution) -> Branch:
    """From the topmost coordinator down."""
    root_id = execution.root_id or execution.id
    members = Execution.objects.filter(Q(id=root_id) | Q(root=root_id)).defer("setup", "definition")
    children: dict[str | None, list[Execution]] = defaultdict(list)
    named = members.annotate(agent_name=F("agent__name"), role=F("session__title"))
    for member in named.select_related("spawned_by"):
        children[member.parent_id].append(member)

    def branch(parent: Execution) -> Branch:
        return Branch(parent, [branch(child) for child in sorted(children[parent.id], key=str)])

    return branch(children[None][0])
