"""`npx mcp-remote URL`: how a client that only runs commands is given a remote server."""

import re
import shlex
from typing import Any

BRIDGE = re.compile(r"(.*[/\\])?mcp-remote(@[\w.^~-]+|\.cmd)?")
CLIENT = "--static-oauth-client-info"
TAKE_A_VALUE = ("--header", "--ignore-tool", "--transport", "--resource", CLIENT)


def unwrapped(entry: Any) -> Any:
    """The entry as a client with remote servers would have it. Any other comes back as it is."""
    words = _words(entry) if isinstance(entry, dict) else []
    start = next((index for index, word in enumerate(words) if BRIDGE.fullmatch(word)), None)
    if start is None:
        return entry
    options: dict[str, list[str]] = {name: [] for name in ("", *TAKE_A_VALUE)}
    rest = iter(words[start + 1 :])
    for word in rest:
        name, equals, value = word.partition("=")
        if name in TAKE_A_VALUE:
            options[name].append(value if equals else next(rest, ""))
        elif not word.startswith("-") and not BRIDGE.fullmatch(word):
            options[""].append(word)
    url = next((word for word in options[""] if "://" in word or "$" in word), "")
    # Without its colon, a header may be all secret, so it isn't named.
    headers = [
        each.partition(":") if ":" in each else ("?", "", "") for each in options["--header"]
    ]
    is_sse = "sse-only" in options["--transport"] or url.partition("?")[0].endswith("/sse")
    disabled = entry.get("disabledTools") or []
    return entry | {
        "command": None,
        "url": url,
        "type": "sse" if is_sse else "http",
        "transport": None,
        "oauth": bool(options[CLIENT]),
        "headers": {name: value for name, _, value in headers},
        "disabledTools": disabled + options["--ignore-tool"]
        if isinstance(disabled, list)
        else disabled,
    }


def _words(entry: dict[str, Any]) -> list[str]:
    command, arguments = entry.get("command"), entry.get("args")
    if isinstance(command, str) and not arguments:
        try:
            return shlex.split(command)
        except ValueError:
            return []
    words = [*(command if isinstance(command, list) else [command])]
    words += arguments if isinstance(arguments, list) else []
    return [word.strip() for word in words if isinstance(word, str)]
