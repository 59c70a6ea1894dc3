"""What an execution runs: an agent's version or draft with its setup, or a definition."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel

from agents.config.definition import AgentConfig
from agents.config.parts import ModelSettings
from agents.config.variables import fill, names_in
from agents.drafts.models import FrozenDraft
from agents.drafts.queries import frozen_draft
from agents.labels.names import LabelName
from agents.labels.queries import version_to_start
from agents.models import AgentVersion
from agents.queries import get_agent, require_active, version_of
from agents.resources.snippets.prompts import prompt_of
from console.access.models import Project
from console.validation.schemas import JsonSchema
from console.validation.shapes import Id, Number, Shape
from console.validation.stored import read_stored
from executions.models import Execution
from executions.plans.definition import AgentToolPolicy, Definition
from executions.plans.setup import Setup, choose_setup
from executions.profiles.models import ProfileVersion


class AgentChoice(Shape):
    agent_id: Id
    version: Number | None = None
    label: LabelName | None = None
    output_schema: JsonSchema | None = None


def what_runs(agent_id: str | None, number: int | None, setup: Setup) -> AgentVersion | FrozenDraft:
    """For an execution or a session. The number alone would name a draft's base."""
    if setup.draft_id:
        return frozen_draft(setup.draft_id, setup.draft_revision)
    return version_of(agent_id, number)


class Plan(BaseModel):
    """Fixed when work is asked for. `model_dump()` gives an `Execution`'s fields, as plain JSON."""

    model: str
    agent_id: str | None = None
    agent_version: int | None = None
    label: str = ""
    setup: Setup | None = None
    definition: dict[str, Any] | None = None
    profile_key: str = ""
    profile_version: int | None = None
    profile_hash: str = ""

    _values: dict[str, str] = {}  # Content, and so no field.

    @classmethod
    def of(cls, execution: Execution, given: Mapping[str, str] | None = None) -> Self:
        """Without the values that it was `given`, its declared variables stay as written."""
        plan = cls.model_validate(execution, from_attributes=True)
        if plan.profile_key and not plan.definition:
            versions = ProfileVersion.objects.filter(
                profile__project=execution.project_id, profile__key=plan.profile_key
            )
            plan.definition = versions.get(number=execution.profile_version or 0).definition
        _ = plan._prompt  # Read now, since the engine's event loop can't reach the database.
        if (setup := plan.setup) and given is None:
            plan._values = {k: v for k, v in setup.variables.items() if k not in setup.declared}
        elif setup:
            plan._values = setup.values_at(
                execution.started_at or execution.created_at, given or {}
            )
        return plan

    @classmethod
    def inline(cls, definition: Definition) -> Self:
        fields = definition.model_dump(include=set(Definition.model_fields))
        return cls(model=definition.model_id, definition=fields)

    @classmethod
    def for_profile(cls, version: ProfileVersion) -> Self:
        return cls(
            model="{provider}/{model}".format_map(version.definition),
            definition={},  # The version never changes, so `of` reads it from there.
            profile_key=version.profile.key,
            profile_version=version.number,
            profile_hash=version.hash,
        )

    @classmethod
    def for_agent(cls, project: Project, choice: AgentChoice, user: str | None = None) -> Self:
        agent = get_agent(project, choice.agent_id)
        require_active(agent)
        version = version_to_start(agent, version=choice.version, label=choice.label, user=user)
        return cls.for_version(project, version, choice.output_schema, label=choice.label)

    @classmethod
    def for_version(
        cls,
        project: Project,
        version: AgentVersion | FrozenDraft,
        output_schema: dict[str, Any] | None = None,
        *,
        label: str | None = None,
    ) -> Self:
        setup = choose_setup(project, version)
        setup.output_schema = output_schema
        return cls(
            model=setup.model,
            agent_id=version.agent_id,
            agent_version=version.number,
            label=label or "",
            setup=setup,
        )

    @cached_property
    def config(self) -> AgentConfig | None:
        return (
            what_runs(self.agent_id, self.agent_version, self.setup).config if self.setup else None
        )

    @cached_property
    def _prompt(self) -> str:
        return prompt_of(self.config) if self.config else ""

    @property
    def instructions(self) -> str:
        return fill(self._prompt, self._values) if self.config else self._defined.instructions

    @property
    def unfilled_variables(self) -> list[str]:
        return [name for name in names_in(self._prompt) if name not in self._values]

    @property
    def declared_values(self) -> dict[str, str]:
        declared = self.setup.declared if self.setup else {}
        return {name: text for name, text in self._values.items() if name in declared}

    def take(self, given: Mapping[str, str]) -> dict[str, str]:
        return self.setup.take(given) if self.setup else {}

    @property
    def settings(self) -> ModelSettings:
        return (self.config or self._defined).model_settings

    @property
    def output_schema(self) -> dict[str, Any] | None:
        return (self.setup or self._defined).output_schema

    @cached_property
    def policy(self) -> AgentToolPolicy:
        return AgentToolPolicy() if self.setup else self._defined.tool_policy

    @cached_property
    def _defined(self) -> Definition:
        return read_stored(Definition, self.definition or {})
