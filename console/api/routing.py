"""What a module of API routes needs: its router, and the key that each route asks for."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.http import HttpRequest
from ninja import Router
from ninja.decorators import decorate_view
from ninja.security import HttpBearer

from console.access.actor import Actor
from console.access.guards import client_address, no_such_project
from console.access.keys import count_request, use_key
from console.access.roles import Permission
from console.api.bodies import check_request
from console.api.idempotency import PARAMETER, once_per_key
from console.api.parameters import with_known_parameters
from console.capped import working_for

# The `openapi_extra` of a route that answers with a zip.
ZIP: dict[str, Any] = {
    "responses": {
        200: {
            "description": "OK",
            "content": {"application/zip": {"schema": {"type": "string", "format": "binary"}}},
        }
    }
}


class ApiRequest(HttpRequest):
    auth: Actor


class Key(HttpBearer):
    """A key of the project in the address, whose role has the permission."""

    def __init__(self, permission: Permission) -> None:
        super().__init__()
        self.permission = permission

    def __call__(self, request: HttpRequest) -> Any:
        return getattr(request, "auth", None) or super().__call__(request)

    def authenticate(self, request: HttpRequest, token: str) -> Actor | None:
        if not (key := use_key(token.strip())):
            return None
        count_request(key)
        assert request.resolver_match
        if key.project_id != request.resolver_match.kwargs["projectId"]:
            raise no_such_project()
        actor = Actor.for_key(key, client_address(request))
        actor.require(self.permission)
        working_for.set(key.project_id)
        check_request(request)
        return actor


class ProjectRouter(Router):
    """Routes under `/v1/projects/{projectId}`. Name it in `settings.API_ROUTERS`."""

    def __init__(self, *, tags: list[str], foreign: bool = False) -> None:
        """In a `foreign` protocol clients add parameters, and a route sees to repeats itself."""
        super().__init__(tags=tags)
        self.foreign = foreign

    def add_api_operation(
        self, path: str, methods: list[str], view_func: Callable[..., Any], **options: Any
    ) -> None:
        options["by_alias"] = True
        if not self.foreign:
            view_func = with_known_parameters(path, view_func)
        if methods == ["POST"] and not self.foreign and isinstance(key := options.get("auth"), Key):
            view_func = decorate_view(partial(once_per_key, key))(view_func)
            extra = options.get("openapi_extra") or {}
            parameters = [*extra.get("parameters", []), PARAMETER]
            options["openapi_extra"] = extra | {"parameters": parameters}
        super().add_api_operation(path, methods, view_func, **options)
