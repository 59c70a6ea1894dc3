"""Telling callers how their work ended, by signed POST."""
