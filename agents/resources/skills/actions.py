from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256

from django.db import transaction

from agents.diff.lines import with_lf
from agents.resources.actions import lock_for_edit, save
from agents.resources.pins import update_agents
from agents.resources.skills.bundles import Bundle, check_limits
from agents.resources.skills.format import MAIN_FILE, read_header
from agents.resources.skills.models import Skill, SkillRevision, SkillText
from agents.resources.skills.shapes import SkillSave, SkillUpdateRequest
from console.access.actor import Actor
from console.errors import Conflict, Invalid
from console.validation.text import without_bom

Edits = Mapping[str, str | None]  # By path. None removes a file.


@transaction.atomic
def write(*, actor: Actor, id: str | None, write: SkillUpdateRequest) -> Skill:
    """Create a skill or, with an id, change some of its files."""
    skill = _open(actor, id)
    before = {"name": skill.name, "description": skill.description}
    edits = write.files | ({} if write.text is None else {MAIN_FILE: write.text})
    _revise(actor, skill, edits, write)
    for field, old in before.items():
        if getattr(write, field) not in (None, old, getattr(skill, field)):
            raise Invalid({field: f"A skill's {field} is the one in {MAIN_FILE}. Change it there."})
    return skill


@transaction.atomic
def upload(*, actor: Actor, id: str | None, bundle: Bundle, write: SkillSave) -> Skill:
    skill = _open(actor, id)
    removed = dict.fromkeys(skill.current.paths) if id and bundle.is_whole else {}
    return _revise(actor, skill, removed | bundle.files, write, bundle.warnings)


@transaction.atomic
def restore(*, actor: Actor, id: str, number: int, write: SkillSave) -> Skill:
    skill = lock_for_edit(Skill, actor, id)
    edits = dict.fromkeys(skill.current.paths) | skill.get_revision(number).files()
    note = write.note or f"Restored from revision {number}"
    return _revise(actor, skill, edits, write.model_copy(update={"note": note}))


def _open(actor: Actor, id: str | None) -> Skill:
    return lock_for_edit(Skill, actor, id) if id else Skill(project=actor.project)


def _revise(
    actor: Actor, skill: Skill, edits: Edits, write: SkillSave, left_out: Sequence[str] = ()
) -> Skill:
    agent_ids = skill.lock_agents() if write.update_agents else []
    _add_revision(actor, skill, edits, write, left_out)
    update_agents.send(Skill, actor=actor, resource=skill, agent_ids=agent_ids, note=write.note)
    return skill


def _add_revision(
    actor: Actor, skill: Skill, edits: Edits, write: SkillSave, left_out: Sequence[str]
) -> None:
    """Unless it would be the same as the last."""
    last = skill.current if skill.revision else None
    files = _edited(last.files() if last else {}, edits)
    check_limits(files)
    header = read_header(files[MAIN_FILE])
    digests = {path: sha256(text.encode()).hexdigest() for path, text in files.items()}
    changed = last.paths_unlike(digests) if last else list(files)
    warnings = [*header.warnings, *left_out]
    if not changed:
        skill.current.warnings = warnings  # For the answer: a new image was left out, say.
        return
    if last and write.revision:
        _require_unchanged(skill, changed, since=write.revision)
    skill.name, skill.description = header.name, header.description
    skill.revision += 1
    # In one order, so that two saves with files in common can't deadlock.
    texts = sorted((digests[path], files[path]) for path in changed if path in files)
    rows = [SkillText(digest=digest, text=text) for digest, text in texts]
    SkillText.objects.bulk_create(rows, ignore_conflicts=True)
    skill.current = SkillRevision.objects.create(
        skill_id=skill.id,
        number=skill.revision,
        name=header.name,
        description=header.description,
        is_offered=header.is_offered,
        digests=digests,
        changed_paths=changed,
        warnings=warnings,
        note=write.note,
        author_id=actor.id,
        author_name=actor.name,
    )
    save(actor, skill, ["files"], revision=skill.revision)


def _edited(files: dict[str, str], edits: Edits) -> dict[str, str]:
    """With SKILL.md first, and the same whichever system saved them."""
    edited = {
        path: with_lf(without_bom(text))
        for path, text in sorted({**files, **edits}.items())
        if text is not None
    }
    if MAIN_FILE not in edited:
        raise Invalid({"files": f"A skill needs its {MAIN_FILE}."})
    for path in edited:
        if path != MAIN_FILE and path.lower() == MAIN_FILE.lower():
            raise Invalid({"files": f"Spell {path} as {MAIN_FILE}, or give it another name."})
    return {MAIN_FILE: edited[MAIN_FILE]} | edited


def _require_unchanged(skill: Skill, paths: Iterable[str], *, since: int) -> None:
    theirs = skill.get_revision(since).paths_unlike(skill.current.digests)
    if buried := next((path for path in paths if path in theirs), None):
        later = skill.revisions.filter(number__gt=since).order_by("-number")
        change = next(revision for revision in later if buried in revision.changed_paths)
        raise Conflict(
            "skill.revision_conflict",
            f"{change.author_name} changed {buried} meanwhile, in revision {change.number}. "
            "Look at that change before you save.",
            currentRevision=skill.revision,
        )
