from console.access.models import Project
from console.db.threads import in_thread
from console.queue.app import UNTIL_DONE, app
from executions.alerts.messages import DELIVER, conclude, prepare
from executions.alerts.watching import look
from executions.callbacks.sending import send


@app.periodic(cron="* * * * *")
@app.task(name="alerts.look_everywhere", lock="alerts.look_everywhere")
async def look_everywhere(timestamp: int) -> None:
    for project in await in_thread(lambda: list(Project.objects.all())):
        await in_thread(look, project)


@app.task(name="alerts.look", retry=UNTIL_DONE)
async def look_now(project_id: str) -> None:
    """For news that shouldn't wait for the next minute."""
    await in_thread(lambda: look(Project.objects.get(id=project_id)))


@app.task(name=DELIVER, queue="callbacks", retry=UNTIL_DONE)
async def deliver(message_id: str, number: int) -> None:
    if post := await in_thread(prepare, message_id, number):
        await in_thread(conclude, message_id, number, post, await send(post))
