"""MCP servers: their sealed headers and URL secrets, sign-ins, changed tools, and `mcp.json`."""
