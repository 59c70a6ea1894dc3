"""Conversations with an agent. Each turn is an execution."""
