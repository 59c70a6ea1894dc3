"""`skill_read`. The prompt names the skills, and the model loads the ones that it needs."""

from math import ceil

from agents.resources.paths import parse_path
from agents.resources.skills.format import MAIN_FILE
from agents.resources.skills.models import Skill, SkillRevision
from agents.resources.skills.queries import pinned_revisions
from console.db.threads import in_thread
from executions.models.failures import Failure
from executions.tools.base import (
    MAX_RESULT_LENGTH,
    Call,
    Tool,
    ToolContext,
    by_distinct_name,
    takes,
)

PART_LENGTH = MAX_RESULT_LENGTH - 1000  # Leaves room to say which part it is.
LEAD = (
    "You have these skills. When a task fits a description, load that skill with skill_read "
    "before you start, and follow it. Its scripts can be read, but not run."
)


async def offer(context: ToolContext) -> list[Tool]:
    config, setup = context.plan.config, context.plan.setup
    if not (config and setup and config.skills):
        return []
    revisions = await in_thread(pinned_revisions, setup.skills)
    if gone := [id for id in config.skills if id not in revisions]:
        context.missing += await in_thread(_archived, gone)
    pinned = [revisions[id] for id in config.skills if id in revisions and revisions[id].is_offered]
    skills = by_distinct_name([(revision.name, revision) for revision in pinned])
    if not skills:
        return []
    lines = [f"- {name}: {' '.join(skill.description.split())}" for name, skill in skills.items()]
    context.instructions.append("\n".join([LEAD, *lines]))

    async def run(call: Call) -> str:
        skill = skills[call.arguments["name"]]
        text = await in_thread(_read, skill, parse_path(call.arguments.get("path") or MAIN_FILE))
        return _part(text, int(call.arguments.get("part", 1)))

    schema = takes(
        name="The skill's name.",
        path="One of its files. Leave it out for the instructions and the list of files.",
        optional=("path",),
    )
    schema["properties"]["name"]["enum"] = list(skills)
    schema["properties"]["part"] = {
        "type": "integer",
        "minimum": 1,
        "description": "Only to go on with a file that says it has more parts.",
    }
    return [
        Tool(
            name="skill_read",
            origin="skills",
            description="Load a skill's instructions, or one of its files.",
            schema=schema,
            run=run,
            read_only=True,
        )
    ]


def _archived(ids: list[str]) -> list[Failure]:
    return [
        Failure("skill.archived", f"The skill “{skill}” was archived, so it isn't available.")
        for skill in Skill.objects.filter(id__in=ids).order_by("id")
    ]


def _read(skill: SkillRevision, path: str) -> str:
    if path not in skill.digests:
        has = "It has:\n" + "\n".join(skill.paths)
        raise Failure("skill.file_not_found", "The skill has no file at this path.", has)
    others = [other for other in skill.paths if other != MAIN_FILE]
    if path != MAIN_FILE or not others:
        return skill.read(path)
    return "\n".join([skill.text, "[The skill's other files, to load by path:]", *others])


def _part(text: str, number: int) -> str:
    parts = max(1, ceil(len(text) / PART_LENGTH))
    if number > parts:
        raise Failure("skill.part_not_found", f"The file ends with part {parts}.")
    part = text[(number - 1) * PART_LENGTH : number * PART_LENGTH]
    return part if parts == 1 else f"{part}\n[Part {number} of {parts}. `part` asks for another.]"
