from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from agents.resources.api import EDIT, READ, add_common_routes, add_revision_routes
from agents.resources.paths import parse_path
from agents.resources.queries import get_resource
from agents.resources.skills import actions
from agents.resources.skills.bundles import read_upload, write_zip
from agents.resources.skills.models import Skill, SkillRevision
from agents.resources.skills.shapes import (
    SkillCreateRequest,
    SkillFileResponse,
    SkillResponse,
    SkillRevisionResponse,
    SkillSave,
    SkillSummaryResponse,
    SkillUpdateRequest,
)
from console.api.bodies import parse_json
from console.api.routing import ZIP, ApiRequest, ProjectRouter
from console.errors import Invalid
from console.validation.shapes import parse

router = ProjectRouter(tags=["Skills"])

BINARY = {"type": "string", "format": "binary"}


def _json_or_upload(shape: type[SkillUpdateRequest]) -> dict[str, Any]:
    """Ninja describes one kind of body a route, and these take two."""
    upload = SkillSave.model_json_schema()
    upload.update(title="SkillUpload", required=["file"])
    upload["properties"]["file"] = BINARY | {"description": "A `SKILL.md`, or a zip of its folder."}
    content = {
        "application/json": {"schema": shape.model_json_schema()},
        "multipart/form-data": {"schema": upload},
    }
    return {"requestBody": {"required": True, "content": content}}


def _save(request: ApiRequest, id: str | None, shape: type[SkillUpdateRequest]) -> Skill:
    if request.content_type != "multipart/form-data":
        write = parse(shape, parse_json(request.body))
        return actions.write(actor=request.auth, id=id, write=write)
    if len(files := request.FILES.getlist("file")) != 1:
        raise Invalid({"file": "Attach one SKILL.md, or one zip of its folder, as `file`."})
    fields: dict[str, Any] = request.POST.dict()
    if (revision := fields.get("revision", "")).isdecimal():
        fields["revision"] = int(revision[:11])
    if (update := fields.get("updateAgents")) in ("true", "false"):
        fields["updateAgents"] = update == "true"
    options = parse(SkillSave, fields)
    return actions.upload(actor=request.auth, id=id, bundle=read_upload(files[0]), write=options)


@router.post(
    "/skills",
    auth=EDIT,
    response={201: SkillResponse},
    openapi_extra=_json_or_upload(SkillCreateRequest),
)
def create_skill(request: ApiRequest) -> Skill:
    """From JSON, or from an uploaded `SKILL.md` or zip. `warnings` names what was left out."""
    return _save(request, None, SkillCreateRequest)


@router.patch("/skills/{id}", auth=EDIT, response=SkillResponse)
def update_skill(request: ApiRequest, id: str, body: SkillUpdateRequest) -> Skill:
    """Files that aren't sent are kept. A save that changes nothing adds no revision."""
    return actions.write(actor=request.auth, id=id, write=body)


@router.post(
    "/skills/{id}/revisions",
    auth=EDIT,
    response=SkillResponse,
    openapi_extra=_json_or_upload(SkillUpdateRequest),
)
def upload_skill_revision(request: ApiRequest, id: str) -> Skill:
    """A zip replaces every file; a `SKILL.md` only itself."""
    return _save(request, id, SkillUpdateRequest)


def _revision(request: ApiRequest, id: str, number: int) -> SkillRevision:
    return get_resource(Skill, request.auth.project, id).get_revision(number)


@router.get(
    "/skills/{id}/revisions/{int:number}/files/{path:path}", auth=READ, response=SkillFileResponse
)
def get_skill_file(request: ApiRequest, id: str, number: int, path: str) -> SkillFileResponse:
    revision, path = _revision(request, id, number), parse_path(path)
    return SkillFileResponse(path=path, text=revision.read(path))


@router.get("/skills/{id}/revisions/{int:number}/zip", auth=READ, openapi_extra=ZIP)
def download_skill(request: ApiRequest, id: str, number: int) -> HttpResponse:
    return zip_response(_revision(request, id, number))


@router.post("/skills/{id}/revisions/{int:number}/restore", auth=EDIT, response=SkillResponse)
def restore_skill_revision(request: ApiRequest, id: str, number: int, body: SkillSave) -> Skill:
    """Saves its files as a new revision."""
    return actions.restore(actor=request.auth, id=id, number=number, write=body)


def zip_response(revision: SkillRevision) -> HttpResponse:
    return HttpResponse(
        write_zip(revision.name, revision.files()),
        content_type="application/zip",
        headers={"Content-Disposition": content_disposition_header(True, f"{revision.name}.zip")},
    )


add_revision_routes(router, "/skills", Skill, SkillRevisionResponse)
add_common_routes(router, "/skills", Skill, SkillResponse, SkillSummaryResponse)
