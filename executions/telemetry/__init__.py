"""Traces and metrics for operators. Neither holds content."""
