from django.http import StreamingHttpResponse
from ninja import File, Query, UploadedFile

from agents.resources.actions import archive
from agents.resources.api import EDIT, READ
from agents.resources.queries import ResourceQuery, list_resources
from console.access.roles import Permission
from console.api.routing import ApiRequest, ProjectRouter
from console.db.paging import Listing, ListQuery, Page, paginate
from executions.experiments.actions import cases, sets
from executions.experiments.api.routes import imported, sees_content, written
from executions.experiments.api.shapes import (
    ExperimentCaseResponse,
    ExperimentImportResponse,
    TestSetResponse,
    TestSetRunResponse,
)
from executions.experiments.case_files.writing import JSON_LINES, Format, case_file_response
from executions.experiments.export import CSV
from executions.experiments.grid import Row
from executions.experiments.models import TestSet
from executions.experiments.queries import get_case, get_test_set, log_cases
from executions.experiments.shapes import (
    ExperimentCaseFromExecutionRequest,
    ExperimentCaseRequest,
    TestSetCreateRequest,
    TestSetUpdateRequest,
)
from executions.experiments.track_record import runs_of

router = ProjectRouter(tags=["Test sets"])
ONE = "/test-sets/{id}"
CASE = f"{ONE}/cases/{{case_id}}"
FILE = {
    "description": "OK",
    "content": {type: {"schema": {"type": "string"}} for type in (CSV, JSON_LINES)},
}


@router.post("/test-sets", auth=EDIT, response={201: TestSetResponse})
def create_test_set(request: ApiRequest, body: TestSetCreateRequest) -> TestSetResponse:
    return TestSetResponse.of(sets.create(actor=request.auth, write=body))


@router.get("/test-sets", auth=READ, response=Listing[TestSetResponse])
def list_test_sets(request: ApiRequest, query: Query[ResourceQuery]) -> Page[TestSetResponse]:
    page = list_resources(TestSet, request.auth.project, query)
    return page.map(lambda each: TestSetResponse.of(each, with_content=sees_content(request)))


@router.get(ONE, auth=READ, response=TestSetResponse, operation_id="getTestSet")
def read_test_set(request: ApiRequest, id: str) -> TestSetResponse:
    return TestSetResponse.of(get_test_set(request.auth, id), with_content=sees_content(request))


@router.patch(ONE, auth=EDIT, response=TestSetResponse)
def update_test_set(request: ApiRequest, id: str, body: TestSetUpdateRequest) -> TestSetResponse:
    return TestSetResponse.of(sets.update(actor=request.auth, id=id, write=body))


@router.delete(ONE, auth=EDIT, response=TestSetResponse)
def archive_test_set(request: ApiRequest, id: str) -> TestSetResponse:
    """Permanent. Its cases can still be read and exported."""
    return TestSetResponse.of(archive(TestSet, actor=request.auth, id=id))


@router.get(f"{ONE}/export", auth=READ, openapi_extra={"responses": {200: FILE}})
def export_test_set(request: ApiRequest, id: str, format: Format = "csv") -> StreamingHttpResponse:
    """Its cases, as a file that can be imported. Not for auditors."""
    request.auth.require(Permission.HANDLE_WORK)
    log_cases(request.auth, test_set := get_test_set(request.auth, id))
    return case_file_response(test_set, format)


@router.get(f"{ONE}/cases", auth=READ, response=Listing[ExperimentCaseResponse])
def list_test_set_cases(
    request: ApiRequest, id: str, query: Query[ListQuery]
) -> Page[ExperimentCaseResponse]:
    """Oldest first."""
    test_set = get_test_set(request.auth, id)
    page = paginate(test_set.cases.all(), query, scope=id, order="number")
    log_cases(request.auth, test_set, page.data)
    rows = page.map(lambda case: Row.of(case, with_content=sees_content(request)))
    return rows.map(ExperimentCaseResponse.of)


@router.post(f"{ONE}/cases", auth=EDIT, response={201: ExperimentCaseResponse})
def add_test_set_case(
    request: ApiRequest, id: str, body: ExperimentCaseRequest
) -> ExperimentCaseResponse:
    holder = get_test_set(request.auth, id)
    return written(
        request, holder, cases.add_cases(actor=request.auth, holder=holder, writes=[body])[0]
    )


@router.post(f"{ONE}/take-case", auth=EDIT, response={201: ExperimentCaseResponse})
def take_test_set_case(
    request: ApiRequest, id: str, body: ExperimentCaseFromExecutionRequest
) -> ExperimentCaseResponse:
    """Adds an execution as a case, which is erased if anything that it quotes is redacted."""
    holder = get_test_set(request.auth, id)
    return written(request, holder, cases.take_case(actor=request.auth, holder=holder, write=body))


@router.post(f"{ONE}/import", auth=EDIT, response={201: ExperimentImportResponse})
def import_test_set_cases(
    request: ApiRequest, id: str, file: File[UploadedFile]
) -> ExperimentImportResponse:
    """Adds every case of a CSV, Excel or JSON Lines file, or none."""
    return imported(request, get_test_set(request.auth, id), file)


@router.put(CASE, auth=EDIT, response=ExperimentCaseResponse)
def replace_test_set_case(
    request: ApiRequest, id: str, case_id: str, body: ExperimentCaseRequest
) -> ExperimentCaseResponse:
    holder = get_test_set(request.auth, id)
    return written(
        request,
        holder,
        cases.replace_case(actor=request.auth, holder=holder, case_id=case_id, write=body),
    )


@router.delete(CASE, auth=EDIT, response=ExperimentCaseResponse)
def remove_test_set_case(request: ApiRequest, id: str, case_id: str) -> ExperimentCaseResponse:
    holder = get_test_set(request.auth, id)
    return written(
        request, holder, cases.remove_case(actor=request.auth, holder=holder, case_id=case_id)
    )


@router.get(f"{CASE}/results", auth=READ, response=Listing[TestSetRunResponse])
def list_test_set_case_results(
    request: ApiRequest, id: str, case_id: str, query: Query[ListQuery]
) -> Page[TestSetRunResponse]:
    """In every experiment that ran it, the latest first."""
    test_set = get_test_set(request.auth, id)
    case = get_case(test_set, case_id)
    log_cases(request.auth, test_set, [case])
    return runs_of(case, query, with_content=sees_content(request)).map(TestSetRunResponse.of)
