from django.db import transaction

from console.db.threads import in_thread
from console.queue.app import UNTIL_DONE, app
from executions.callbacks.actions import ANNOUNCE, DELIVER, begin_round, lock_callback
from executions.callbacks.delivering import conclude, prepare
from executions.callbacks.models import Callback, Delivery
from executions.callbacks.order import must_wait
from executions.callbacks.sending import send


@app.task(name=ANNOUNCE, retry=UNTIL_DONE)
async def announce(execution_id: str) -> None:
    await in_thread(_begin_first_round, execution_id)


def _begin_first_round(execution_id: str) -> None:
    """When its execution has finished, and again when the callback before it has ended."""
    promised = Callback.objects.select_related("kept_with").get(execution=execution_id)
    if must_wait(promised):
        return
    with transaction.atomic():
        callback = lock_callback(promised.id)
        finished_at, is_owed = callback.kept_with.finished_at, callback.is_under_way
        if finished_at and is_owed and callback.round_started_at is None:
            begin_round(callback, since=finished_at)  # Waiting counts towards the three days.


@app.task(name=DELIVER, queue="callbacks", retry=UNTIL_DONE)
async def deliver(callback_id: str, number: int) -> None:
    if not (post := await in_thread(prepare, callback_id, number)):
        return
    delivery = Delivery(callback_id=callback_id, number=number)
    await in_thread(conclude, delivery, await send(post))
