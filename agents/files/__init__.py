"""Agents as YAML files: exported, compared and applied, by the API, the console and a command."""
