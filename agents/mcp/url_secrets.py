"""The sealed values of the `{{NAME}}`s in an MCP server's URL."""

from collections.abc import Mapping
from dataclasses import replace

from console.errors import Invalid, Unprocessable
from console.sealing.values import Place
from console.validation.url_secrets import names_in, take_keys, used_by

IN_URL = "/url"  # No server's name has a slash.


def in_url(headers: Place) -> Place:
    """Beside the server's headers, and so bound to the same name and origin."""
    return replace(headers, scope=headers.scope + IN_URL)


def sealed_in(url: str, headers: Place) -> dict[str, str]:
    return used_by(url, in_url(headers).unseal()) if names_in(url) else {}


def require_filled(url: str, values: Mapping[str, str], *, field: str = "url") -> None:
    if missing := [name for name in names_in(url) if name not in used_by(url, values)]:
        raise Unprocessable(
            "agent.mcp_header_missing",
            f"No value of {{{{{missing[0]}}}}} is sealed for this server, and values never follow "
            "a server to another name or origin. Give its value again.",
            field=field,
        )


def plan_url(
    url: str, given: Mapping[str, str], headers: Place, *, published: bool = False, path: str = ""
) -> tuple[str, dict[str, str]]:
    """The URL to show in place of this one, and the values to seal for it.

    One that is `published` already stays as it is, so that sending it back changes nothing.
    """
    if unused := set(map(str.lower, given)) - set(map(str.lower, names_in(url))):
        raise Invalid(
            {f"{path}urlSecrets": f"The URL lacks a {{{{NAME}}}} for {len(unused)} of these."}
        )
    if published and not names_in(url):
        return url, {}
    sealed = in_url(headers).unseal()
    rotated = used_by(url, given)
    kept = {
        name: value for name, value in sealed.items() if name.lower() not in map(str.lower, given)
    }
    shown, pasted = (url, {}) if published else take_keys(url, kept | rotated)
    values = rotated | pasted
    if not published:
        require_filled(shown, kept | values, field=f"{path}url")
    was = used_by(shown, sealed)
    return shown, {name: value for name, value in values.items() if was.get(name) != value}
