from ninja import Query

from agents.resources.api import EDIT, READ, add_common_routes
from agents.resources.queries import get_resource
from console.api.routing import ApiRequest, ProjectRouter
from console.db.paging import Listing, Page, paginate
from executions.alerts import actions
from executions.alerts.messages import send_test
from executions.alerts.models import Alert, Trouble
from executions.alerts.queries import find_troubles
from executions.alerts.shapes import (
    AlertCreateRequest,
    AlertResponse,
    AlertTestResponse,
    AlertUpdateRequest,
    TroubleQuery,
    TroubleResponse,
)

router = ProjectRouter(tags=["Alerts"])


@router.post("/alerts", auth=EDIT, response={201: AlertResponse})
def create_alert(request: ApiRequest, body: AlertCreateRequest) -> Alert:
    return actions.create(actor=request.auth, write=body)


@router.patch("/alerts/{id}", auth=EDIT, response=AlertResponse)
def update_alert(request: ApiRequest, id: str, body: AlertUpdateRequest) -> Alert:
    """Omitted fields are kept. A new `url` also gets the messages that are still owed."""
    return actions.update(actor=request.auth, id=id, write=body)


@router.post("/alerts/{id}/test", auth=EDIT, response=AlertTestResponse)
def test_alert(request: ApiRequest, id: str) -> AlertTestResponse:
    """Sends one message with the state `test`, and says how that went."""
    return send_test(get_resource(Alert, request.auth.project, id))


add_common_routes(router, "/alerts", Alert, AlertResponse, used_by_agents=False)


@router.get("/troubles", auth=READ, response=Listing[TroubleResponse])
def list_troubles(request: ApiRequest, query: Query[TroubleQuery]) -> Page[Trouble]:
    """What is wrong now, whether or not an alert was told."""
    project = request.auth.project
    return paginate(find_troubles(project, query), query, scope=project.id)
