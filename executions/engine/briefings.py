"""Noting the part of a model call that can't be worked out again from its plan and its steps.

It seldom changes, so calls share one row. With a caller's own instructions, tools or settings it
is content, and is kept with the first step that had it.
"""

import json
from functools import partial
from hashlib import blake2s
from typing import Any, NotRequired, TypedDict

from django.db import transaction

from agents.llm.types import Endpoint
from executions.engine.journal import Journal
from executions.models import Briefing, Content, Step
from executions.tools.toolbox import Toolbox

KIND = Content.Kind.BRIEFING.value
MOST_KNOWN = 10_000

_known: set[str] = set()  # Digests that have their row, which saves a statement a call.


class Noted(TypedDict):
    added: str  # To the plan's instructions.
    tools: list[dict[str, Any]]
    author: str
    vendor: str
    vision: bool
    settings: NotRequired[dict[str, Any]]  # These two only where a caller may change them.
    outputSchema: NotRequired[dict[str, Any] | None]


def note(journal: Journal, toolbox: Toolbox, step: Step, endpoint: Endpoint) -> dict[str, Noted]:
    """For a step that isn't saved yet. Returns any content to save with it."""
    noted = Noted(
        added=toolbox.instructions.removeprefix(journal.plan.instructions),
        tools=[vars(spec) for spec in toolbox.specs],
        author=endpoint.author,
        vendor=endpoint.vendor,
        vision=endpoint.vision,
    )
    sent = journal.conversation
    if sent.instructions or sent.tools or sent.settings:
        noted |= {"settings": journal.model_settings, "outputSchema": journal.plan.output_schema}
        return {} if noted == _last_own(journal.steps) else {KIND: noted}
    project_id = journal.execution.project_id
    step.briefing = blake2s(json.dumps([project_id, noted]).encode(), digest_size=16).hexdigest()
    if step.briefing not in _known:
        row = Briefing(digest=step.briefing, project_id=project_id, value=noted)
        Briefing.objects.bulk_create([row], ignore_conflicts=True)
        if len(_known) >= MOST_KNOWN:
            _known.clear()
        transaction.on_commit(partial(_known.add, step.briefing))
    return {}


def _last_own(steps: list[Step]) -> Noted | None:
    return next((step.content[KIND] for step in reversed(steps) if KIND in step.content), None)


def noted_at(steps: list[Step]) -> Noted | None:
    """What the last of these steps had. None for one from before briefings were kept."""
    if digest := steps[-1].briefing:
        return Briefing.objects.filter(digest=digest).values_list("value", flat=True).first()
    return _last_own(steps)
