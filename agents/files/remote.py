"""A project's API, as the command sees it."""

import os
import re
from collections.abc import Iterator
from typing import Any

import httpx2

from console.errors import GreenroomError, Unavailable

URL_VARIABLE, KEY_VARIABLE = "GREENROOM_API_URL", "GREENROOM_API_KEY"
# The API's address, or that of any page of the project.
PROJECT_URL = re.compile(r"(https?://[^/@\s]+)/(?:v1/projects|p)/(proj_\w+)(?:[/?#].*)?")
TIMEOUT = httpx2.Timeout(120, connect=10)


class Remote:
    def __init__(self, url: str | None) -> None:
        found = PROJECT_URL.fullmatch((url or os.environ.get(URL_VARIABLE, "")).strip())
        if not found:
            raise Unavailable(
                f"Set {URL_VARIABLE} or --url to the project's API, "
                "such as https://greenroom.example.com/v1/projects/proj_…"
            )
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]+", key):
            raise Unavailable(f"Set {KEY_VARIABLE} to an API key of the project.")
        self.origin = found[1]
        self.url = f"{self.origin}/v1/projects/{found[2]}"
        self.client = httpx2.Client(headers={"Authorization": f"Bearer {key}"}, timeout=TIMEOUT)

    def call(self, method: str, path: str, **options: Any) -> Any:
        try:
            response = self.client.request(method, self.url + path, **options)
            answer = response.json()
            if response.status_code == 200:
                return answer
            refusal = GreenroomError(answer["error"]["code"], answer["error"]["message"])
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise Unavailable(f"{self.origin} didn't answer: {error}") from None
        except (ValueError, KeyError, TypeError):
            moved = " It redirects: use its final address." if response.is_redirect else ""
            raise Unavailable(
                f"{self.origin} answered {response.status_code}, not as Greenroom's API.{moved}"
            ) from None
        raise refusal

    def agents(self, **filters: str) -> Iterator[dict[str, Any]]:
        while True:
            page = self.call("GET", "/agents", params=filters)
            yield from page["data"]
            if not page["nextCursor"]:
                return
            filters["cursor"] = page["nextCursor"]
