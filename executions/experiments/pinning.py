"""From what a variant asks for to what it runs."""

import hashlib

import rfc8785

from agents.config.definition import AgentConfig
from agents.config.stored import config_of
from agents.drafts.actions import choose_to_run
from agents.drafts.models import AgentDraft
from agents.drafts.queries import require_open
from agents.labels.queries import choose_version
from agents.mcp.headers import with_live_headers
from agents.models import AgentVersion
from agents.queries import require_active
from agents.resources.providers.queries import is_connected
from console.access.actor import Actor
from console.access.models import Project
from console.errors import Conflict, Invalid, NotFound, Unprocessable
from console.validation.stored import for_hashing
from executions.experiments.models import ExperimentTools, Variant
from executions.plans.setup import choose_setup

DESCRIPTIVE = {"name", "description", "metadata"}
# Never add to these: fingerprints are stored.
ALWAYS_COUNTED = """
    model system modelSettings tools skills serverlessTools knowledgeBases toolPermissions browser
    mcpServers headerKeys defaults environmentId vaultIds resources
    multiagent mode readonly budget maxDelegations
""".split()  # noqa: SIM905


def fingerprint(version: AgentVersion) -> str:
    """The same for versions that differ only in how they are described, also across agents."""
    return fingerprint_of(version.config, "")


def fingerprint_of(whole: AgentConfig, model: str) -> str:
    counted = for_hashing(whole, ALWAYS_COUNTED)
    config = {key: value for key, value in counted.items() if key not in DESCRIPTIVE}
    return hashlib.sha256(rfc8785.dumps(config | {"model": model or config["model"]})).hexdigest()


def version_for(variant: Variant) -> AgentVersion | AgentDraft:
    """What it would run if it started now."""
    require_active(variant.agent)
    if not variant.draft:
        return choose_version(variant.agent, version=variant.version, label=variant.label or None)
    if variant.version or variant.label:
        raise Invalid({"draftId": "A draft can't be combined with a version or a label."})
    return require_open(variant.draft)


def config_for(variant: Variant) -> AgentConfig:
    return config_of(version_for(variant).snapshot)


def require_connected(project: Project, model: str, field: str = "") -> None:
    if not is_connected(project, model):
        provider = model.partition("/")[0]
        raise Invalid({field: f"The provider “{provider}” isn't connected. An owner can add it."})


def pin(actor: Actor, variant: Variant, tools: str) -> None:
    try:
        version = choose_to_run(
            actor,
            variant.agent,
            version=variant.version,
            label=variant.label or None,
            draft_id=variant.draft_id,
            is_trial=True,
        )
        setup = choose_setup(actor.project, version)
        setup.model = variant.model or setup.model
        require_connected(actor.project, setup.model)
    except (Conflict, NotFound, Unprocessable) as error:
        cause = f"Variant {variant.letter}, {variant}, can't run. {error.message}"
        raise Invalid({f"variants.{variant.position}": cause}) from None
    setup.scratch_memory, setup.recorded_tools = True, tools == ExperimentTools.RECORDED
    variant.pinned_version, variant.pinned_revision = version.number, setup.draft_revision
    variant.pinned_model, variant.setup = setup.model, setup.model_dump()
    # With its headers' names, a draft has the fingerprint of the version that it will become.
    named = with_live_headers(variant.agent, version.snapshot) if variant.draft_id else None
    variant.fingerprint = fingerprint_of(config_of(named or version.snapshot), variant.model)
    variant.save()
