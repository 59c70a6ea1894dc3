from agents.labels.actions.rollouts import WATCH
from console.db.threads import in_thread
from console.queue.app import UNTIL_DONE, app
from executions.rollouts.watching import look_at


@app.task(name=WATCH, retry=UNTIL_DONE)
async def watch(rollout_id: str, look: int) -> None:
    await in_thread(look_at, rollout_id, look)
