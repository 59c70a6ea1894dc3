"""Named definitions with immutable versions, which other services run by key."""
