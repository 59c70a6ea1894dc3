from django.http import StreamingHttpResponse
from ninja import File, Query, UploadedFile

from console.access.roles import Permission
from console.api.routing import ApiRequest, Key, ProjectRouter
from console.db.paging import Listing, Page, paginate
from executions.experiments import queries
from executions.experiments.actions import cases, drafts, running
from executions.experiments.api.shapes import (
    ExperimentCaseResponse,
    ExperimentImportResponse,
    ExperimentResponse,
    ExperimentSummaryResponse,
)
from executions.experiments.case_files.reading import read_cases
from executions.experiments.export import csv_response
from executions.experiments.grid import Row, rows_of
from executions.experiments.models import Case, Experiment, Holder
from executions.experiments.shapes import (
    ExperimentCaseFromExecutionRequest,
    ExperimentCaseRequest,
    ExperimentCreateRequest,
    ExperimentUpdateRequest,
)

router = ProjectRouter(tags=["Experiments"])
EDIT, SEE = Key(Permission.EDIT), Key(Permission.SEE_WORK)
ONE = "/experiments/{experiment_id}"
CSV = {"description": "OK", "content": {"text/csv": {"schema": {"type": "string"}}}}


def sees_content(request: ApiRequest) -> bool:
    return request.auth.may(Permission.HANDLE_WORK)


def written(request: ApiRequest, holder: Holder, case: Case) -> ExperimentCaseResponse:
    queries.log_cases(request.auth, holder, [case])
    return ExperimentCaseResponse.of(Row.of(case))


def imported(request: ApiRequest, holder: Holder, file: UploadedFile) -> ExperimentImportResponse:
    read = read_cases(file)
    cases.add_cases(actor=request.auth, holder=holder, writes=read.cases)
    return ExperimentImportResponse(imported=len(read.cases), warnings=read.warnings)


@router.post("/experiments", auth=EDIT, response={201: ExperimentResponse})
def create_experiment(request: ApiRequest, body: ExperimentCreateRequest) -> ExperimentResponse:
    return ExperimentResponse.of(running.create(actor=request.auth, write=body))


@router.get("/experiments", auth=SEE, response=Listing[ExperimentSummaryResponse])
def list_experiments(
    request: ApiRequest, query: Query[queries.ExperimentQuery]
) -> Page[Experiment]:
    found = queries.find_experiments(request.auth, query).prefetch_related(None)
    return paginate(found, query, scope=request.auth.project.id)


@router.get(ONE, auth=SEE, response=ExperimentResponse)
def get_experiment(request: ApiRequest, experiment_id: str) -> ExperimentResponse:
    experiment = queries.get_experiment(request.auth, experiment_id)
    return ExperimentResponse.of(experiment, with_content=sees_content(request))


@router.patch(ONE, auth=EDIT, response=ExperimentResponse)
def update_experiment(
    request: ApiRequest, experiment_id: str, body: ExperimentUpdateRequest
) -> ExperimentResponse:
    """Only a draft."""
    draft = drafts.update(actor=request.auth, experiment_id=experiment_id, write=body)
    return ExperimentResponse.of(draft)


@router.delete(ONE, auth=EDIT, response=ExperimentSummaryResponse)
def delete_experiment(request: ApiRequest, experiment_id: str) -> Experiment:
    """Only a draft."""
    return drafts.delete(actor=request.auth, experiment_id=experiment_id)


@router.post(f"{ONE}/start", auth=EDIT, response={202: ExperimentResponse})
def start_experiment(request: ApiRequest, experiment_id: str) -> ExperimentResponse:
    return ExperimentResponse.of(running.start(actor=request.auth, experiment_id=experiment_id))


@router.post(f"{ONE}/cancel", auth=EDIT, response=ExperimentResponse)
def cancel_experiment(request: ApiRequest, experiment_id: str) -> ExperimentResponse:
    return ExperimentResponse.of(running.cancel(actor=request.auth, experiment_id=experiment_id))


@router.post(f"{ONE}/copy", auth=EDIT, response={201: ExperimentResponse})
def copy_experiment(request: ApiRequest, experiment_id: str) -> ExperimentResponse:
    """A new draft with the same variants, checks and cases."""
    return ExperimentResponse.of(drafts.copy(actor=request.auth, experiment_id=experiment_id))


@router.post(f"{ONE}/rerun", auth=EDIT, response={202: ExperimentResponse})
def rerun_experiment(request: ApiRequest, experiment_id: str) -> ExperimentResponse:
    """Starts a copy. Variants that name no version are pinned anew."""
    return ExperimentResponse.of(running.rerun(actor=request.auth, experiment_id=experiment_id))


@router.post(f"{ONE}/redact", auth=EDIT, response=ExperimentResponse)
def redact_experiment(request: ApiRequest, experiment_id: str) -> ExperimentResponse:
    """Erases its cases and the content of its executions. Outcomes and figures stay."""
    return ExperimentResponse.of(running.redact(actor=request.auth, experiment_id=experiment_id))


@router.get(f"{ONE}/export", auth=SEE, openapi_extra={"responses": {200: CSV}})
def export_experiment(request: ApiRequest, experiment_id: str) -> StreamingHttpResponse:
    experiment = queries.get_experiment(request.auth, experiment_id)
    queries.log_cases(request.auth, experiment)
    return csv_response(experiment, with_content=sees_content(request))


@router.get(f"{ONE}/cases", auth=SEE, response=Listing[ExperimentCaseResponse])
def list_experiment_cases(
    request: ApiRequest, experiment_id: str, query: Query[queries.CaseQuery]
) -> Page[ExperimentCaseResponse]:
    """The grid: oldest first, each case with its result on every variant."""
    experiment = queries.get_experiment(request.auth, experiment_id)
    found = queries.find_cases(experiment, query)
    page = paginate(found, query, scope=experiment.id, order="number")
    queries.log_cases(request.auth, experiment, page.data)
    rows = rows_of(page.data, with_content=sees_content(request))
    return Page(rows, page.next_cursor).map(ExperimentCaseResponse.of)


@router.post(f"{ONE}/cases", auth=EDIT, response={201: ExperimentCaseResponse})
def add_experiment_case(
    request: ApiRequest, experiment_id: str, body: ExperimentCaseRequest
) -> ExperimentCaseResponse:
    holder = queries.get_experiment(request.auth, experiment_id)
    return written(
        request, holder, cases.add_cases(actor=request.auth, holder=holder, writes=[body])[0]
    )


@router.post(f"{ONE}/take-case", auth=EDIT, response={201: ExperimentCaseResponse})
def take_experiment_case(
    request: ApiRequest, experiment_id: str, body: ExperimentCaseFromExecutionRequest
) -> ExperimentCaseResponse:
    """Adds an execution as a case, which is erased if anything that it quotes is redacted."""
    holder = queries.get_experiment(request.auth, experiment_id)
    return written(request, holder, cases.take_case(actor=request.auth, holder=holder, write=body))


@router.post(f"{ONE}/import", auth=EDIT, response={201: ExperimentImportResponse})
def import_experiment_cases(
    request: ApiRequest, experiment_id: str, file: File[UploadedFile]
) -> ExperimentImportResponse:
    """Adds every case of a CSV, Excel or JSON Lines file, or none."""
    return imported(request, queries.get_experiment(request.auth, experiment_id), file)


@router.put(f"{ONE}/cases/{{case_id}}", auth=EDIT, response=ExperimentCaseResponse)
def replace_experiment_case(
    request: ApiRequest, experiment_id: str, case_id: str, body: ExperimentCaseRequest
) -> ExperimentCaseResponse:
    holder = queries.get_experiment(request.auth, experiment_id)
    return written(
        request,
        holder,
        cases.replace_case(actor=request.auth, holder=holder, case_id=case_id, write=body),
    )


@router.delete(f"{ONE}/cases/{{case_id}}", auth=EDIT, response=ExperimentCaseResponse)
def remove_experiment_case(
    request: ApiRequest, experiment_id: str, case_id: str
) -> ExperimentCaseResponse:
    holder = queries.get_experiment(request.auth, experiment_id)
    return written(
        request, holder, cases.remove_case(actor=request.auth, holder=holder, case_id=case_id)
    )
