"""The one loop of model and tools. It imports none of its callers."""
