"""From `provider/model` to whoever serves it."""

import re

from agents.resources.providers.models import Provider, ProviderModel
from console.access.models import Project
from console.db import sql

FOR_EMBEDDING = re.compile(r"embed|minilm|mpnet|voyage|\b(bge|e5|gte)-", re.IGNORECASE)
SERVING = (
    "WHERE project_id = $1 AND archived_at IS NULL AND (name = $2 OR gateway) ORDER BY gateway"
)


def find_provider(project_id: str, model: str) -> tuple[Provider, str] | None:
    """The provider, and the id to send it: the whole id if the gateway stands in for its prefix."""
    prefix, _, model_id = model.partition("/")
    for provider in sql.select(Provider, SERVING, project_id, prefix):
        return provider, model_id if provider.name == prefix else model
    return None


def is_connected(project: Project, model: str) -> bool:
    return find_provider(project.id, model) is not None


def calls_tools(project: Project, model: str) -> bool:
    """True unless its provider says otherwise."""
    return listed.tools if (listed := _listed(project, model)) else True


def reads_images(project: Project, model: str) -> bool:
    return listed.vision if (listed := _listed(project, model)) else True


def _listed(project: Project, model: str) -> ProviderModel | None:
    found = find_provider(project.id, model)
    return found[0].listed(found[1]) if found else None


def tool_limit(project: Project, model: str) -> int | None:
    """How many tools its provider takes in one request, if that is known."""
    found = find_provider(project.id, model)
    return vendor.max_tools if found and (vendor := found[0].vendor) else None


def model_suggestions(project: Project, *, embedding: bool = False) -> list[str]:
    """The listed models for chat, or else those for embedding, as `provider/model`."""
    providers = list(Provider.live(project))
    claimed = {provider.name for provider in providers}
    suggestions = []
    for provider in providers:
        for listed in provider.listed_models:
            if bool(FOR_EMBEDDING.search(listed.id)) != embedding:
                continue
            prefix, slash, _ = listed.id.partition("/")
            stands_in = provider.gateway and slash and prefix not in claimed
            suggestions.append(listed.id if stands_in else f"{provider.name}/{listed.id}")
    return sorted(suggestions)
