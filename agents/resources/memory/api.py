from ninja import Query, Status

from agents.resources.api import EDIT, add_common_routes
from agents.resources.memory import actions
from agents.resources.memory.models import MemoryFile, MemoryStore
from agents.resources.memory.queries import find_file, get_file, list_files, list_users
from agents.resources.memory.shapes import (
    MemoryFileQuery,
    MemoryFileRequest,
    MemoryFileResponse,
    MemoryFileSummaryResponse,
    MemoryStoreCreateRequest,
    MemoryStoreResponse,
    MemoryStoreUpdateRequest,
    MemoryUserResponse,
    Owner,
)
from agents.resources.queries import get_resource
from console.access.roles import Permission
from console.api.routing import ApiRequest, Key, ProjectRouter
from console.audit.readings import log_reading
from console.db.paging import Listing, ListQuery, Page

router = ProjectRouter(tags=["Memory stores"])

READ_FILES = Key(Permission.READ_MEMORY)
FILE = "/memory-stores/{id}/files/{path:path}"


@router.post("/memory-stores", auth=EDIT, response={201: MemoryStoreResponse})
def create_memory_store(request: ApiRequest, body: MemoryStoreCreateRequest) -> MemoryStore:
    return actions.create(actor=request.auth, write=body)


@router.patch("/memory-stores/{id}", auth=EDIT, response=MemoryStoreResponse)
def update_memory_store(
    request: ApiRequest, id: str, body: MemoryStoreUpdateRequest
) -> MemoryStore:
    return actions.update(actor=request.auth, id=id, write=body)


@router.get(
    "/memory-stores/{id}/files", auth=READ_FILES, response=Listing[MemoryFileSummaryResponse]
)
def list_memory_files(
    request: ApiRequest, id: str, query: Query[MemoryFileQuery]
) -> Page[MemoryFile]:
    """By path, without their text."""
    page = list_files(get_resource(MemoryStore, request.auth.project, id), query)
    log_reading(request.auth, [file for file in page.data if file.user])
    return page


@router.get("/memory-stores/{id}/users", auth=READ_FILES, response=Listing[MemoryUserResponse])
def list_memory_users(
    request: ApiRequest, id: str, query: Query[ListQuery]
) -> Page[MemoryUserResponse]:
    """Those who have files of their own."""
    return list_users(get_resource(MemoryStore, request.auth.project, id), query)


@router.get(FILE, auth=READ_FILES, response=MemoryFileResponse)
def get_memory_file(request: ApiRequest, id: str, path: str, user: Owner = "") -> MemoryFile:
    file = get_file(get_resource(MemoryStore, request.auth.project, id), path, user)
    log_reading(request.auth, [file])
    return file


@router.put(FILE, auth=EDIT, response={200: MemoryFileResponse, 201: MemoryFileResponse})
def write_memory_file(
    request: ApiRequest, id: str, path: str, body: MemoryFileRequest, user: Owner = ""
) -> Status[MemoryFile]:
    """Without `revision` it creates. To replace a file, send the revision that you read."""
    file = actions.write_file(actor=request.auth, id=id, path=path, user=user, write=body)
    return Status(201 if body.revision is None else 200, file)


@router.delete(FILE, auth=EDIT, response=MemoryFileResponse)
def delete_memory_file(
    request: ApiRequest, id: str, path: str, revision: int | None = None, user: Owner = ""
) -> MemoryFile:
    """Permanent, so it needs the `revision` that you read. Answers with the file as it was."""
    shown = find_file(id, path, user)  # Once deleted, it has no id.
    file = actions.delete_file(actor=request.auth, id=id, path=path, user=user, revision=revision)
    log_reading(request.auth, filter(None, [shown]))
    return file


add_common_routes(router, "/memory-stores", MemoryStore, MemoryStoreResponse)
