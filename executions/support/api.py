from django.http import FileResponse
from pydantic import Field

from console.access.roles import Permission
from console.api.routing import ZIP, ApiRequest, Key, ProjectRouter
from console.validation.shapes import Output, Shape, UserId
from executions.support.erasing import erase
from executions.support.export import export

router = ProjectRouter(tags=["Users"])
HANDLE = Key(Permission.HANDLE_USERS)


class UserRequest(Shape):
    user: UserId


class SharedMemoryFile(Output):
    memory_store_id: str
    path: str


class UserErasureResponse(Output):
    sessions: int
    executions: int
    runs: int
    memory_files: int
    finished: bool = Field(description="If false, a worker erases the rest within minutes.")
    shared_memory_files: list[SharedMemoryFile] = Field(
        description="Everybody's files that their work last wrote. These stay, for you to check."
    )


@router.post("/users/export", auth=HANDLE, openapi_extra=ZIP)
def export_user(request: ApiRequest, body: UserRequest) -> FileResponse:
    """A zip of all that is held of this customer."""
    return export(actor=request.auth, user=body.user)


@router.post("/users/erase", auth=HANDLE, response=UserErasureResponse)
def erase_user(request: ApiRequest, body: UserRequest) -> UserErasureResponse:
    """Stops their work, and removes them from every table for good. Harmless to repeat."""
    done = erase(actor=request.auth, user=body.user)
    shared = [SharedMemoryFile(memory_store_id=id, path=path) for id, path in done.shared_memory]
    return UserErasureResponse.model_validate(
        done.counts | {"finished": done.is_finished, "sharedMemoryFiles": shared}
    )
