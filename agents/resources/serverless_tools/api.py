from agents.resources.api import EDIT, add_common_routes
from agents.resources.queries import get_resource
from agents.resources.serverless_tools import actions, importing
from agents.resources.serverless_tools.calling import send_test_call
from agents.resources.serverless_tools.models import ServerlessTool
from agents.resources.serverless_tools.shapes import (
    ListedOperationResponse,
    OpenApiImportRequest,
    OpenApiImportResponse,
    OpenApiRequest,
    OperationsResponse,
    ServerlessToolCreatedResponse,
    ServerlessToolCreateRequest,
    ServerlessToolResponse,
    ServerlessToolUpdateRequest,
    SigningSecretResponse,
    TestCallRequest,
    TestCallResponse,
)
from console.api.routing import ApiRequest, ProjectRouter

PATH = "/serverless-tools"

router = ProjectRouter(tags=["Serverless tools"])


@router.post(PATH, auth=EDIT, response={201: ServerlessToolCreatedResponse})
def create_serverless_tool(
    request: ApiRequest, body: ServerlessToolCreateRequest
) -> ServerlessToolCreatedResponse:
    tool, secret = actions.create(actor=request.auth, write=body)
    return ServerlessToolCreatedResponse.model_validate(vars(tool) | {"secret": secret})


@router.post(f"{PATH}/operations", auth=EDIT, response=OperationsResponse)
def list_api_operations(request: ApiRequest, body: OpenApiRequest) -> OperationsResponse:
    """What an OpenAPI document offers to import. Saves nothing."""
    data = [
        ListedOperationResponse.model_validate(
            vars(each.found.operation)
            | {"summary": each.found.summary, "problem": each.found.problem or None}
            | {"tool_id": each.tool and each.tool.id}
        )
        for each in importing.list_operations(request.auth.project, body)
    ]
    return OperationsResponse(data=data)


@router.post(f"{PATH}/import", auth=EDIT, response=OpenApiImportResponse)
def import_api_operations(request: ApiRequest, body: OpenApiImportRequest) -> importing.Imported:
    """A tool for each operation of an OpenAPI document. Those imported before are updated."""
    return importing.import_operations(actor=request.auth, write=body)


@router.patch(f"{PATH}/{{id}}", auth=EDIT, response=ServerlessToolResponse)
def update_serverless_tool(
    request: ApiRequest, id: str, body: ServerlessToolUpdateRequest
) -> ServerlessTool:
    return actions.update(actor=request.auth, id=id, write=body)


@router.post(f"{PATH}/{{id}}/secret/rotate", auth=EDIT, response=SigningSecretResponse)
def rotate_serverless_tool_secret(request: ApiRequest, id: str) -> SigningSecretResponse:
    """For a day, calls carry the old secret's signature too."""
    return SigningSecretResponse(secret=actions.rotate_secret(actor=request.auth, id=id))


@router.post(f"{PATH}/{{id}}/test", auth=EDIT, response=TestCallResponse)
def test_serverless_tool(request: ApiRequest, id: str, body: TestCallRequest) -> TestCallResponse:
    """Really calls it. A function gets `"test": true` in the body."""
    tool = get_resource(ServerlessTool, request.auth.project, id)
    return send_test_call(request.auth, tool, body)


add_common_routes(router, PATH, ServerlessTool, ServerlessToolResponse)
