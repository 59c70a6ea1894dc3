"""Reads the remote servers out of an `mcp.json`, as desktop clients and editors write it."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import json5

from agents.mcp.mcp_remote import unwrapped
from console.errors import Invalid
from console.validation.text import storable, unfenced, without_bom
from console.validation.url_secrets import as_name, take_keys
from console.validation.urls import HEADER_NAME

# The parser is pure Python, and twenty servers take a tenth of this.
MAX_BYTES = 32 * 1024
MAX_NAME = 64

# As shells, editors and READMEs write a value that isn't in the file.
_VARIABLE = re.compile(
    r"\$?\{(?:env|input):(?P<editor>[^}]+)\}"
    r"|\$\{(?P<braced>[^}:]+)(?::-(?P<default>[^}]*))?[^}]*\}"
    r"|(?<![^\s=/:])(?:\$(?P<shell>[A-Za-z_]\w*)|%(?P<windows>[A-Z_]\w+)%"
    r"|<(?P<readme>[\w -]+)>|(?P<yours>(?i:your)[_-][A-Za-z_-]+))(?![^\s/&])"
)
_POSITION = re.compile(r":(\d+) .* at column (\d+)$", re.DOTALL)
_URL_KEYS = ("url", "serverUrl", "httpUrl")
_TOKEN_KEYS = ("authorization_token", "bearerToken", "bearer_token")
_OFFERED_KEYS = ("tools", "includeTools", "enabledTools", "enabled_tools")
_DISABLED_KEYS = ("disabledTools", "excludeTools", "disabled_tools")


@dataclass(frozen=True)
class Server:
    name: str
    # Some services put their key in the URL.
    url: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    name_in_file: str
    url_secrets: dict[str, str] = field(repr=False)
    filters: dict[str, list[str]]  # `tools` and `disabledTools`, where the file has them.

    @property
    def sealed(self) -> list[str]:
        return [*self.headers, *self.url_secrets, *take_keys(self.url, {})[1]]


@dataclass(frozen=True)
class LeftOut:
    """An entry, or only this `part` of it. The reason quotes no value."""

    name: str
    reason: str
    part: str | None = None


@dataclass(frozen=True)
class Import:
    servers: list[Server] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    # Each variable that the file has no value of, with where it is used.
    variables: dict[str, list[str]] = field(default_factory=dict)


def parse(data: bytes | str, values: Mapping[str, str] | None = None) -> Import:
    """Connects to nothing. URLs and headers get the usual checks when they are saved.

    `values` are those of the file's variables. What needs one that is missing is left out.
    """
    found = Import()
    for name, written in _entries(_load(data)):
        if reason := _entry_problem(entry := unwrapped(written)):
            found.left_out.append(LeftOut(name, reason))
        else:
            _Reader(found, name, entry, values or {}).read()
    if not found.servers and not found.left_out:
        raise _refusal('The file lists no servers under "mcpServers" or "servers".')
    return found


@dataclass(repr=False)
class _Reader:
    """Adds one entry to what was found."""

    found: Import
    name: str
    entry: dict[str, Any]
    values: Mapping[str, str]

    def read(self) -> None:
        secrets: dict[str, str] = {}

        def placeholder(variable: re.Match[str]) -> str:
            name = as_name(_name_of(variable))
            secrets[name] = self.filled(variable[0], f"the URL of {self.name}") or ""
            return f"{{{{{name}}}}}"

        url, headers = _VARIABLE.sub(placeholder, _url(self.entry)), dict(self.headers())
        if not all(secrets.values()):
            self.leave_out("Its URL has a placeholder, for which no value was given.")
            return
        if self.entry.get("oauth") or self.entry.get("auth"):
            self.leave_out(
                "Press Connect on the server, and give the client there.", "OAuth client"
            )
        legal = _legal_name(self.name, taken={server.name for server in self.found.servers})
        self.found.servers.append(Server(legal, url, headers, self.name, secrets, self.filters()))

    def headers(self) -> Iterator[tuple[str, str]]:
        for written in _header_sets(self.entry):
            for name, text in written.items():
                shown = name.strip() if HEADER_NAME.fullmatch(name.strip()) else "without a name"
                if not isinstance(text, str):
                    self.leave_out("Its value isn't text in quotes.", f"header {shown}")
                elif (value := self.filled(text, f"the header {shown} of {self.name}")) is None:
                    self.leave_out("No value was given for its placeholder.", f"header {shown}")
                elif not value:
                    self.leave_out("Its value is empty.", f"header {shown}")
                else:
                    yield name.strip(), value

    def filled(self, text: str, use: str) -> str | None:
        """A variable that the entry's `env` sets may itself hold one that is to be asked for."""
        text = _from_env(text, self.entry)
        values = {each[0]: self.value_of(each, use) for each in _VARIABLE.finditer(text)}
        if not all(values.values()):
            return None
        return _VARIABLE.sub(lambda each: values[each[0]], text).strip()

    def value_of(self, variable: re.Match[str], use: str) -> str:
        if variable["default"]:
            return variable["default"]
        self.found.variables.setdefault(name := _name_of(variable), []).append(use)
        return self.values.get(name, "").strip()

    def filters(self) -> dict[str, list[str]]:
        offered, disabled = (
            [name for key in keys for name in self.entry.get(key) or []]
            for keys in (_OFFERED_KEYS, _DISABLED_KEYS)
        )
        filters = {"disabledTools": disabled} if disabled else {}
        if "*" not in offered and any(self.entry.get(key) is not None for key in _OFFERED_KEYS):
            filters["tools"] = offered  # An empty list offers none.
        return {key: list(dict.fromkeys(names)) for key, names in filters.items()}

    def leave_out(self, reason: str, part: str | None = None) -> None:
        self.found.left_out.append(LeftOut(self.name, reason, part))


def _name_of(variable: re.Match[str]) -> str:
    return next(filter(None, variable.groups()))


def _from_env(text: str, entry: dict[str, Any]) -> str:
    env = entry.get("env") or entry.get("environment")
    known = {name: value for name, value in env.items() if value} if isinstance(env, dict) else {}
    return _VARIABLE.sub(lambda each: str(known.get(_name_of(each), each[0])), text)


def _header_sets(entry: dict[str, Any]) -> list[Any]:
    init = entry.get("requestInit") or entry.get("requestOptions")
    nested = init.get("headers") if isinstance(init, dict) else None
    token = next(filter(None, map(entry.get, _TOKEN_KEYS)), None)
    bearer = token and {"Authorization": f"Bearer {str(token).removeprefix('Bearer ')}"}
    return list(filter(None, [bearer, nested, entry.get("http_headers"), entry.get("headers")]))


def _refusal(message: str) -> Invalid:
    return Invalid({"file": message})


def _load(data: bytes | str) -> Any:
    """Each cause is dropped with `from None`, as it would quote the file."""
    if len(data) > MAX_BYTES:
        raise _refusal(f"The file is over {MAX_BYTES // 1024} KB. Keep only its MCP servers.")
    try:
        text = data if isinstance(data, str) else data.decode(json.detect_encoding(data))
        text = unfenced(without_bom(text)).replace("\xa0", " ")  # As copied from a web page.
        document = json5.loads(text, allow_duplicate_keys=False)
        return storable(json.loads(json.dumps(document)))  # json5 leaves an escaped emoji in two.
    except UnicodeError:
        raise _refusal("The file can't be read as text. Save it as UTF-8.") from None
    except RecursionError:
        raise _refusal("The file is nested too deeply to be an mcp.json.") from None
    except ValueError as error:
        if position := _POSITION.search(str(error)):
            message = "The file isn't valid JSON at line {}, column {}.".format(*position.groups())
        elif str(error).startswith("Duplicate key"):
            message = "The file has the same key twice in one object. Rename or remove one."
        else:
            message = "The file is empty, or isn't JSON."
        raise _refusal(message) from None


def _entries(document: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(document, dict):
        return
    # VS Code's settings.json and opencode.json keep their servers one level down, under "mcp".
    places = [place for place in (document, document.get("mcp")) if isinstance(place, dict)]
    wrapped = [
        place[key]
        for place in places
        for key in ("mcpServers", "servers", "mcp.servers", "context_servers")
        if isinstance(place.get(key), dict) and not _is_entry(place[key])
    ]
    bare = [{name: each for name, each in place.items() if _is_entry(each)} for place in places]
    for entries in (*wrapped, *bare):
        yield from entries.items()


def _is_entry(value: Any) -> bool:
    return isinstance(value, dict) and any(
        isinstance(value.get(key), str) for key in ("command", *_URL_KEYS)
    )


def _url(entry: dict[str, Any]) -> str:
    urls = (entry[key].strip() for key in _URL_KEYS if isinstance(entry.get(key), str))
    url = next(filter(None, urls), "")
    return url if _has_plain_host(url) else _from_env(url, entry)


def _has_plain_host(url: str) -> bool:
    variable = _VARIABLE.search(url)
    return not variable or bool(re.match(r".*://.*[/?]", url[: variable.start()]))


def _entry_problem(entry: Any) -> str | None:
    if not isinstance(entry, dict):
        return "It isn't a server's settings."
    url = _url(entry)
    if entry.get("command") and not url:
        return "It runs a local command. Only remote servers can be imported."
    if not url:
        return "It has no URL."
    if not _has_plain_host(url):
        return "Its URL has a placeholder for its host. Add the server with the real URL."
    if not url.lower().startswith(("http://", "https://")):
        return "Its URL doesn't start with http:// or https://."
    if entry.get("disabled") is True or entry.get("enabled") is False:
        return "It is disabled in the file."
    if "sse" in (entry.get("type"), entry.get("transport")):
        return "It uses the older SSE transport. Add it with its Streamable HTTP URL."
    if not all(isinstance(headers, dict) for headers in _header_sets(entry)):
        return 'Its "headers" aren\'t an object of names and values.'
    for key in (*_OFFERED_KEYS, *_DISABLED_KEYS):
        names = entry.get(key) or []
        if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
            return f'Its "{key}" aren\'t a list of names.'
    return None


def _legal_name(name: str, taken: set[str]) -> str:
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)
    )
    stem = re.sub(r"_{2,}", "_", re.sub(r"[^A-Za-z0-9_-]+", "-", letters))
    stem = stem.strip("_-") or "server"
    suffixes = (f"-{number}" if number > 1 else "" for number in count(1))
    names = (stem[: MAX_NAME - len(suffix)].rstrip("_") + suffix for suffix in suffixes)
    return next(candidate for candidate in names if candidate not in taken)
