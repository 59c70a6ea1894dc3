"""Names such as `production` that point at one version, and the approval of their moves."""
