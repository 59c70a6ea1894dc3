"""The scripted provider, an environment, a vault and a tool server."""

from agents.resources.environments import actions as environments
from agents.resources.environments.shapes import EnvironmentCreateRequest
from agents.resources.providers import actions as providers
from agents.resources.providers.shapes import ProviderCreateRequest
from agents.resources.tool_servers import actions as tool_servers
from agents.resources.tool_servers.shapes import ToolServerCreateRequest
from agents.resources.vaults import actions as vaults
from agents.resources.vaults.shapes import VaultCreateRequest
from executions.demo.sample import PROVIDER, Sample, new_shop_key

# The prices are made up, so that the cost columns have something to compare.
MODELS = [
    {"id": "large", "tools": True, "inputPrice": 5, "outputPrice": 20},
    {"id": "small", "tools": True, "inputPrice": 1, "outputPrice": 4},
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


def seed(sample: Sample) -> None:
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
