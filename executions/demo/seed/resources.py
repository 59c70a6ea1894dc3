"""The project's provider and other resources, and those that equip the Order helper."""

from django.core.files.base import ContentFile

from agents.resources.environments import actions as environments
from agents.resources.environments.shapes import EnvironmentCreateRequest
from agents.resources.knowledge import actions as knowledge
from agents.resources.knowledge.reading import read_files, source_of
from agents.resources.knowledge.shapes import KnowledgeBaseCreateRequest
from agents.resources.memory import actions as memory
from agents.resources.memory.shapes import MemoryFileRequest, MemoryStoreCreateRequest
from agents.resources.providers import actions as providers
from agents.resources.providers.shapes import ProviderCreateRequest
from agents.resources.serverless_tools import actions as serverless_tools
from agents.resources.serverless_tools.importing import import_operations
from agents.resources.serverless_tools.shapes import (
    OpenApiImportRequest,
    ServerlessToolCreateRequest,
)
from agents.resources.skills import actions as skills
from agents.resources.skills.models import Skill
from agents.resources.skills.shapes import SkillUpdateRequest
from agents.resources.tool_servers import actions as tool_servers
from agents.resources.tool_servers.shapes import ToolServerCreateRequest
from agents.resources.vaults import actions as vaults
from agents.resources.vaults.shapes import VaultCreateRequest
from executions.demo import handbook
from executions.demo.sample import PROVIDER, Sample, edit, new_shop_key

# The prices are made up, so that the cost columns have something to compare.
MODELS = [
    {"id": "large", "tools": True, "inputPrice": 5, "outputPrice": 20},
    {"id": "small", "tools": True, "inputPrice": 1, "outputPrice": 4},
    {"id": "embedder", "tools": False, "inputPrice": 0.1},
]
ENVIRONMENT = {
    "name": "Shop front",
    "allowedHosts": ["*.puddlewick.example"],
    "variables": {
        "shop_name": "Puddlewick Umbrellas",
        "return_days": "30",
        "support_hours": "from 9 to 5 on weekdays",
    },
}
VAULT = "Courier account"


def connect(sample: Sample) -> None:
    actor = sample.owner
    provider = ProviderCreateRequest.model_validate(
        {"name": PROVIDER, "kind": "openai", "baseUrl": f"{sample.origin}/v1", "models": MODELS}
    )
    providers.create(actor=actor, write=provider)

    environment = EnvironmentCreateRequest.model_validate(ENVIRONMENT)
    sample.resources["environment"] = environments.create(actor=actor, write=environment).id

    credential = {"origin": "https://courier.puddlewick.example", "headers": new_shop_key()}
    vault = VaultCreateRequest.model_validate({"name": VAULT, "credentials": [credential]})
    sample.resources["vault"] = vaults.create(actor=actor, write=vault).id

    server = ToolServerCreateRequest.model_validate(sample.shop_server)
    tool_servers.create(actor=actor, write=server)


CHECK_STOCK = {
    "name": "check_stock",
    "description": "How many umbrellas of a model are in the depot.",
    "inputSchema": {
        "type": "object",
        "properties": {"model": {"type": "string", "examples": ["Picnic Colossus"]}},
        "required": ["model"],
    },
}


COURIER_API = """
openapi: 3.1.0
info: {title: Sample courier, version: "1"}
paths:
  /parcels/{order}:
    parameters:
      - {name: order, in: path, required: true, schema: {type: string, example: "1042"}}
    get: {operationId: trackParcel, summary: Where the parcel of an order is}
    patch:
      operationId: redirectParcel
      summary: Choose where the courier leaves a parcel
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [leaveAt]
              properties: {leaveAt: {enum: [door, neighbour, depot]}}
"""


def equip(sample: Sample) -> None:
    mount = {
        "memoryStoreId": _memory_store(sample),
        "memoryStoreName": handbook.STORE,
        "mode": "read-write",
    }
    sample.agents["order_helper"] = edit(
        sample.editor,
        sample.agents["order_helper"],
        "Give it the handbook, the complaints skill, customer notes, stock and parcels",
        skills=[_skill(sample)],
        knowledgeBases=[_knowledge_base(sample)],
        serverlessTools=[_function(sample), *_operations(sample)],
        defaults={
            "environmentId": sample.resources["environment"],
            "vaultIds": [sample.resources["vault"]],
            "resources": [mount],
        },
    )


def _skill(sample: Sample) -> str:
    first = SkillUpdateRequest(text=handbook.COMPLAINTS, note="From the team's checklist")
    skill = skills.write(actor=sample.editor, id=None, write=first)
    second = SkillUpdateRequest(
        text=handbook.COMPLAINTS + f"4. Write in the tone of {handbook.EXAMPLE_PATH}.\n",
        files={handbook.EXAMPLE_PATH: handbook.APOLOGY},
        note="Show what a good apology looks like",
    )
    return skills.write(actor=sample.lead, id=skill.id, write=second).id


def revise_skill(sample: Sample) -> None:
    """Last, so that the Order helper has a newer revision to take."""
    skill = Skill.live(sample.editor.project).get()
    text = skill.current.text + "5. End by saying when the customer will hear from us.\n"
    revision = SkillUpdateRequest(text=text, note="Customers kept asking what happens next")
    skills.write(actor=sample.editor, id=skill.id, write=revision)


def _knowledge_base(sample: Sample) -> str:
    base = knowledge.create(actor=sample.lead, write=KnowledgeBaseCreateRequest(name="Handbook"))
    sources = [source_of(name, text) for name, text in handbook.DOCUMENTS.items()]
    sources += read_files([ContentFile(handbook.SPARE_PARTS.encode(), "Spare parts.csv")])
    knowledge.put_documents(actor=sample.lead, id=base.id, sources=sources)
    return base.id


def _memory_store(sample: Sample) -> str:
    store = memory.create(actor=sample.lead, write=MemoryStoreCreateRequest(name=handbook.STORE))
    for path, text in handbook.NOTES.items():
        write = MemoryFileRequest(text=text)
        memory.write_file(actor=sample.lead, id=store.id, path=path, write=write)
    return store.id


def _operations(sample: Sample) -> list[str]:
    document = {"openapi": COURIER_API, "baseUrl": f"{sample.origin}/courier"}
    write = OpenApiImportRequest.model_validate(document)
    return [tool.id for tool in import_operations(actor=sample.owner, write=write).data]


def _function(sample: Sample) -> str:
    write = ServerlessToolCreateRequest.model_validate(
        CHECK_STOCK | {"url": f"{sample.origin}/stock"}
    )
    tool, _ = serverless_tools.create(actor=sample.owner, write=write)
    return tool.id
