from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.urls import resolve

from console.api.envelope import error_response
from console.errors import GreenroomError

ROUTES_PREFIX = "/v1/projects/"


def api_middleware(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Call an API route at once: the middleware after this is for pages and their cookies."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith(ROUTES_PREFIX):
            return get_response(request)
        match = request.resolver_match = resolve(request.path_info)
        response: HttpResponse = match.func(request, **match.kwargs)
        if response.status_code == 405:  # Answered before ninja's handlers have a say.
            allowed = response["Allow"]
            error = GreenroomError("request.method_not_allowed", f"This route takes {allowed}.")
            response = error_response(error, status=405)
            response["Allow"] = allowed
        if not response.streaming:
            response["Content-Length"] = len(response.content)
        return response

    return middleware
