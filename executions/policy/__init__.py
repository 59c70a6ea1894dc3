"""What owners allow a project to run, spend and keep."""
