"""Who may do what: projects, members, roles, API keys and sign-in."""
