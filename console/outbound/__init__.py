"""Requests to addresses that users and models choose.

``fetch`` and ``mcp`` load large libraries, so they are imported from their own modules.
"""

from console.outbound.addresses import host_allowed
from console.outbound.types import Credentials, McpResult, McpTool, OutboundError

__all__ = ["Credentials", "McpResult", "McpTool", "OutboundError", "host_allowed"]
