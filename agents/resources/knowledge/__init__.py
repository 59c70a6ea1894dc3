"""Documents that agents search, cut into passages for PostgreSQL's full-text index."""
