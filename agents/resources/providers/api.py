from agents.resources.api import ADMINISTER, add_common_routes
from agents.resources.providers import actions
from agents.resources.providers.models import Provider
from agents.resources.providers.shapes import (
    ProviderCreateRequest,
    ProviderResponse,
    ProviderUpdateRequest,
)
from console.api.routing import ApiRequest, ProjectRouter

router = ProjectRouter(tags=["Providers"])


@router.post("/providers", auth=ADMINISTER, response={201: ProviderResponse})
def create_provider(request: ApiRequest, body: ProviderCreateRequest) -> Provider:
    return actions.create(actor=request.auth, write=body)


@router.patch("/providers/{id}", auth=ADMINISTER, response=ProviderResponse)
def update_provider(request: ApiRequest, id: str, body: ProviderUpdateRequest) -> Provider:
    """Omitted fields are kept. Moving to another origin needs `apiKey` again."""
    return actions.update(actor=request.auth, id=id, write=body)


add_common_routes(router, "/providers", Provider, ProviderResponse)
