"""The hosts that tools may reach, and the variables that fill a prompt."""
