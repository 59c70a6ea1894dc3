"""The conversation that a model sees, rebuilt from steps, and cut down when it doesn't fit."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from executions.content import as_text, attach, explained
from executions.llm.types import Message, ToolCall, ToolMessage
from executions.models import Content, Execution, Step

CONTEXT_EXCEEDED = "provider.context_exceeded"
DROPPED = "[This result was dropped to fit the model's context.]"

Turn = list[Message]


@dataclass(frozen=True)
class Cut:
    """How many of the oldest tool results, and of the oldest turns, are left out."""

    results: int = 0
    turns: int = 0

    @classmethod
    def of(cls, step: Step) -> "Cut":
        return cls(step.dropped_results, step.dropped_turns)


def turn_of(input: Any, steps: Sequence[Step]) -> Turn:
    messages: Turn = [{"role": "user", "text": as_text(input)}]
    for index, step in enumerate(steps):
        if prompt := step.content.get("prompt"):
            messages.append({"role": "user", "text": prompt})
        if (reply := step.content.get("reply")) and (reply["text"].strip() or reply["toolCalls"]):
            messages.append(reply)
            # A reply's calls are saved right after it, in order, or not at all.
            following = iter(steps[index + 1 :])
            messages += [_result(call, next(following, None)) for call in reply["toolCalls"]]
    return messages


def _result(call: ToolCall, step: Step | None) -> ToolMessage:
    if step is None or step.type != Step.Type.TOOL_CALL:
        text, failed = "The turn ended before this call was made.", True
    elif failed := step.status == Step.Status.FAILED:
        text = explained(step.error_message, step.content.get("detail"))
    else:
        text = step.content.get("result", "")
    return {
        "role": "tool",
        "toolCallId": call["id"],
        "name": call["name"],
        "text": text,
        "isError": failed,
    }


def earlier_turns(execution: Execution) -> tuple[list[Turn], Cut]:
    """The session so far, and the cut with which it last fitted."""
    if not execution.turn or execution.turn == 1:
        return [], Cut()
    earlier = Execution.objects.filter(
        session=execution.session_id, turn__lt=execution.turn, started_at__isnull=False
    )
    # A message that didn't fit by itself would push out every turn before it.
    rows = earlier.order_by("turn").values_list("id", "error_code")
    ids = [id for id, error_code in rows if error_code != CONTEXT_EXCEEDED]
    inputs = Content.objects.filter(execution__in=ids, kind=Content.Kind.INPUT)
    input_of = dict(inputs.values_list("execution", "value"))  # A redacted turn has none.
    steps, cut = defaultdict(list), Cut()
    for step in attach(Step.objects.filter(execution__in=input_of).order_by("pk")):
        steps[step.execution_id].append(step)
        if "reply" in step.content:
            cut = Cut.of(step)
    return [turn_of(input_of[id], steps[id]) for id in ids if id in input_of], cut


def messages_of(turns: Sequence[Turn], cut: Cut) -> Iterator[Message]:
    results = 0
    for index, turn in enumerate(turns):
        for message in turn:
            if message["role"] == "tool" and (results := results + 1) <= cut.results:
                message = {**message, "text": DROPPED}
            if index >= min(cut.turns, len(turns) - 1):
                yield message


def deeper(turns: Sequence[Turn], cut: Cut) -> Cut | None:
    """The next cut to try: old results go first, then old turns, and the newest results last."""
    roles = [message["role"] for message in chain(*turns)]
    last_reply = max((i for i, role in enumerate(roles) if role == "assistant"), default=0)
    if cut.results < (old_results := roles[:last_reply].count("tool")):
        return replace(cut, results=_halfway(cut.results, old_results))
    if cut.turns < (old_turns := len(turns) - 1):
        return replace(cut, turns=_halfway(cut.turns, old_turns))
    if cut.results < roles.count("tool"):
        return replace(cut, results=roles.count("tool"))
    return None


def _halfway(start: int, end: int) -> int:
    return (start + end + 1) // 2
