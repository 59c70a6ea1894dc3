"""Reading and writing JSON bodies."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja.parser import Parser
from ninja.renderers import BaseRenderer
from pydantic_core import to_json

from console.errors import Invalid, Malformed, TooLarge
from console.validation.text import MAX_NESTING, require_storable

MEGABYTE = 1024 * 1024
MAX_BODY = 12 * MEGABYTE
MAX_UPLOAD = 25 * MEGABYTE
FILES_AS_TEXT = ("/serverless-tools/import", "/serverless-tools/operations")


def check_request(request: HttpRequest) -> None:
    """Refuse an unusable address, or an oversized body before it is parsed."""
    assert request.resolver_match
    require_storable(request.GET.dict() | request.resolver_match.kwargs)
    has_file = request.content_type == "multipart/form-data" or request.path.endswith(FILES_AS_TEXT)
    limit = MAX_UPLOAD if has_file else MAX_BODY
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and int(length) > limit:
        raise TooLarge(f"Send a body of at most {limit // MEGABYTE} MB.")


def parse_json(body: bytes) -> Any:
    try:
        data = json.loads(body)
    except RecursionError:
        raise Invalid({"": f"Nest no deeper than {MAX_NESTING} levels."}) from None
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise Malformed("request.malformed", f"Send JSON. {error.msg}: {where}.") from None
    except UnicodeDecodeError:
        raise Malformed("request.malformed", "Send JSON, in UTF-8.") from None
    except ValueError:
        raise Invalid({"": "A number has too many digits. Send it as a string."}) from None
    require_storable(data)
    return data


class StorableParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return parse_json(request.body)


class ExactRenderer(BaseRenderer):
    """Django's encoder is slower, and cuts times to milliseconds, so they fail as filters."""

    media_type = "application/json"

    def render(self, request: HttpRequest, data: Any, *, response_status: int) -> bytes:
        return to_json(data)


def as_it_is(data: Any, status: int = 200) -> HttpResponse:
    """A response that ninja doesn't check against the route's declared shape."""
    return HttpResponse(to_json(data), "application/json; charset=utf-8", status)
