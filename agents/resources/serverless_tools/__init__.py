"""Serverless tools: functions that agents call by a signed POST, and operations of an API."""
