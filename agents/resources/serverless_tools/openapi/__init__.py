"""OpenAPI 3.0 and 3.1: from a document to operations, and from a call's arguments to a request.

Documents are read in a capped child process, so nothing here imports Django.
"""
