"""A config's keys as people read them."""

from pydantic.alias_generators import to_snake

from agents.diff.fields import IDENTITIES, Path

LABELS = {
    "system": "Prompt",
    "tools": "Built-in tools",
    "mcpServers": "MCP servers",
    "multiagent": "Delegation",
    "defaults": "Session defaults",
    "headerKeys": "Headers",
    "disabledTools": "Tools never offered",
    "url": "URL",
    "topP": "Top P",
    "agentId": "Agent",
    "environmentId": "Environment",
    "vaultIds": "Vaults",
    "resources": "Memory",
    "memoryStoreId": "Store",
    "memoryStoreName": "Store name",
    "readonly": "Read-only",
}


# Inside any other field, such as metadata or a schema, the keys are the user's own words.
FIELDS_WITH_OUR_KEYS = {"modelSettings", "mcpServers", "defaults", "multiagent", "browser"}


def is_tool_filter(path: Path) -> bool:
    """An MCP server's `tools`. Without it the server offers all, so adding it takes some away."""
    return len(path) == 3 and (path[0], path[2]) == ("mcpServers", "tools")


def label_of(path: Path) -> str:
    """The name of the path's last key."""
    key = path[-1]
    if is_tool_filter(path):
        return "Tools offered"
    if path[0] == "variables" and len(path) == 3:
        return key.capitalize()
    if len(path) > 1 and (path[0] not in FIELDS_WITH_OUR_KEYS or path[:-1] in IDENTITIES):
        return key
    return LABELS.get(key) or to_snake(key).replace("_", " ").capitalize()
