from collections.abc import Iterable

from agents.config.tools import NamedTool
from agents.resources.serverless_tools.models import ServerlessTool
from console.access.models import Project
from console.validation.text import storable


def describe_tools(project: Project, ids: Iterable[str]) -> dict[str, NamedTool]:
    found = ServerlessTool.in_project(project).filter(pk__in=storable(list(ids)))
    return {
        tool.id: (tool.name, tool.tool_origin, str(tool.operation or "Serverless"))
        for tool in found.only("name", "stored_operation")
    }
