"""The one definition of an agent's config, and of the writes that change it. No database."""
