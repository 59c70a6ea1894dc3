"""MCP servers for executions that have no agent."""
