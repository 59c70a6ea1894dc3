"""The checklist that leads a new project from no model to its first call."""
