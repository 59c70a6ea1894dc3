from console.db.threads import in_thread
from console.queue.app import UNTIL_DONE, app
from executions.support import erasing, repairs


@app.task(name=erasing.ERASE_REST, retry=UNTIL_DONE)
async def erase_rest(project_id: str, alias: str) -> None:
    await in_thread(erasing.erase_rest, project_id, alias)


@app.task(name=erasing.FORGET_LATE, retry=UNTIL_DONE)
async def forget_late_readings(project_id: str, since: str) -> None:
    await in_thread(erasing.forget_late_readings, project_id, since)


@app.task(name=repairs.REPAIR, retry=UNTIL_DONE)
async def repair(name: str, id: str, project_id: str, user_id: str, address: str) -> None:
    await in_thread(repairs.repair, name, id, project_id, user_id, address)
