"""Write-only credentials, each for one origin."""
