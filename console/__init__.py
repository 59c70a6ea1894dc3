"""The shell that every feature stands on."""
