"""The client of remote MCP servers. Only `discovery` and `types` are quick to import."""
