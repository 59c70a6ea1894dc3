from agents.resources.api import EDIT, add_common_routes
from agents.resources.vaults import actions
from agents.resources.vaults.models import Vault
from agents.resources.vaults.shapes import VaultCreateRequest, VaultResponse, VaultUpdateRequest
from console.api.routing import ApiRequest, ProjectRouter

router = ProjectRouter(tags=["Vaults"])


@router.post("/vaults", auth=EDIT, response={201: VaultResponse})
def create_vault(request: ApiRequest, body: VaultCreateRequest) -> Vault:
    return actions.create(actor=request.auth, write=body)


@router.patch("/vaults/{id}", auth=EDIT, response=VaultResponse)
def update_vault(request: ApiRequest, id: str, body: VaultUpdateRequest) -> Vault:
    """A credential that is sent back as it was read keeps its values."""
    return actions.update(actor=request.auth, id=id, write=body)


add_common_routes(router, "/vaults", Vault, VaultResponse)
