from django.db import transaction
from django.utils import timezone

from agents.actions.drafts import save, without_headers
from agents.config.definition import Snapshot
from agents.config.shapes import patched
from agents.config.stored import config_of
from agents.diff.merge import merge
from agents.drafts.models import AgentDraft, Comment, FrozenDraft
from agents.drafts.queries import get_draft, require_open
from agents.drafts.shapes import (
    CommentRequest,
    DraftCreateRequest,
    DraftPublishRequest,
    DraftUpdateRequest,
)
from agents.labels.models import LabelRequest
from agents.labels.queries import choose_version, version_to_start
from agents.models import Agent, AgentVersion
from agents.queries import get_agent, lock_agent, require_active
from agents.resources.references import resolve
from console.access.actor import Actor
from console.access.roles import Permission
from console.audit.log import record
from console.errors import Conflict, Invalid
from console.validation.url_secrets import has_key


@transaction.atomic
def create_draft(*, actor: Actor, agent_id: str, write: DraftCreateRequest) -> AgentDraft:
    agent = get_agent(actor.project, agent_id)
    require_active(agent)
    base = choose_version(agent, version=write.version, label=None)
    return start_draft(actor, agent, base, patched(base.snapshot, write).model_dump())


def start_draft(actor: Actor, agent: Agent, base: AgentVersion, config: Snapshot) -> AgentDraft:
    draft = agent.drafts.create(
        base_version=base.number,
        snapshot=_checked(agent, config, before=base.snapshot),
        author_id=actor.id,
        author_name=actor.name,
        updated_by=actor.name,
    )
    record(actor, "agent.draft_created", agent, draftId=draft.id, version=base.number)
    return draft


@transaction.atomic
def update_draft(
    *, actor: Actor, agent_id: str, draft_id: str, write: DraftUpdateRequest
) -> AgentDraft:
    agent = get_agent(actor.project, agent_id)
    require_active(agent)
    draft = lock_draft(agent, draft_id, write.revision)
    revise(actor, draft, patched(draft.snapshot, write).model_dump())
    return draft


def revise(actor: Actor, draft: AgentDraft, config: Snapshot) -> None:
    """Give a locked draft this config. No change makes no revision."""
    snapshot = _checked(draft.agent, config, before=draft.snapshot)
    if snapshot != draft.snapshot:
        draft.snapshot, draft.revision = snapshot, draft.revision + 1
        draft.updated_at, draft.updated_by = timezone.now(), actor.name
        draft.save()


@transaction.atomic
def discard_draft(*, actor: Actor, agent_id: str, draft_id: str) -> None:
    draft = lock_draft(get_agent(actor.project, agent_id), draft_id)
    close(draft)
    record(actor, "agent.draft_discarded", draft.agent, draftId=draft.id)


@transaction.atomic
def publish_draft(
    *, actor: Actor, agent_id: str, draft_id: str, write: DraftPublishRequest
) -> Agent:
    agent = lock_agent(actor.project, agent_id)
    require_active(agent)
    draft = lock_draft(agent, draft_id, write.revision)
    base = agent.get_version(draft.base_version)
    merged = merge(*(without_headers(each.snapshot) for each in (base, draft, agent.current)))
    if paths := list(dict.fromkeys(conflict.path for conflict in merged.conflicts)):
        raise Conflict(
            "agent.version_conflict",
            f"The draft overlaps with what was published since version {base.number}, in "
            f"{', '.join(paths)}. Merge it in the editor, or start from version {agent.version}.",
            currentVersion=agent.version,
            paths=paths,
        )
    agent = save(actor=actor, agent=agent, config=merged.config, edits=[], note=write.note)
    close(draft, published_version=agent.version)
    return agent


def close(draft: AgentDraft, *, published_version: int | None = None) -> None:
    draft.closed_at, draft.published_version = timezone.now(), published_version
    draft.save(update_fields=["closed_at", "published_version"])


def choose_to_run(
    actor: Actor,
    agent: Agent,
    *,
    version: int | None,
    label: str | None,
    draft_id: str | None,
    user: str | None = None,
    is_trial: bool = False,
) -> AgentVersion | FrozenDraft:
    """A version, or a copy of the draft that later edits don't reach."""
    require_active(agent)
    if not draft_id and is_trial:
        return choose_version(agent, version=version, label=label)
    if not draft_id:
        return version_to_start(agent, version=version, label=label, user=user)
    actor.require(Permission.RUN_DRAFTS)
    if version or label:
        raise Invalid({"draftId": "This can't be combined with a version or a label."})
    draft = require_open(get_draft(agent, draft_id))
    frozen, _ = draft.frozen.get_or_create(
        revision=draft.revision, defaults={"snapshot": draft.snapshot}
    )
    return frozen


@transaction.atomic
def add_comment(
    *, actor: Actor, subject: AgentDraft | LabelRequest, write: CommentRequest
) -> Comment:
    comment = subject.comments.create(text=write.text, author_id=actor.id, author_name=actor.name)
    record(actor, "agent.commented", subject.agent, on=subject.id, commentId=comment.id)
    return comment


def lock_draft(agent: Agent, draft_id: str, expected: int | None = None) -> AgentDraft:
    draft = require_open(get_draft(agent, draft_id, lock=True))
    if expected not in (None, draft.revision):
        raise Conflict(
            "draft.revision_conflict",
            f"The draft is at revision {draft.revision}, not {expected}. "
            "Read it again, and make your change on that.",
            currentRevision=draft.revision,
        )
    return draft


def _checked(agent: Agent, config: Snapshot, *, before: Snapshot) -> Snapshot:
    """Checked and pinned as a version is, so that it runs as it would once published."""
    known = [
        server["url"] for each in (before, agent.current.snapshot) for server in each["mcpServers"]
    ]
    for index, server in enumerate(config["mcpServers"]):
        if server["url"] not in known and has_key(server["url"]):
            advice = "A draft holds no key. Write {{NAME}} in its place, and seal it on the agent."
            raise Invalid({f"mcpServers.{index}.url": advice})
    return resolve(agent, config_of(without_headers(config)), before=config_of(before)).model_dump()
