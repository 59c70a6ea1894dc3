from executions.alerts.watching import look


def wrong_now(client, project):
    """The top of the overview, after a worker's look."""
    look(project)
    return client.get(f"/p/{project.id}/alerts/now").text
