from django.db import transaction

from agents.resources.actions import assign, lock_for_edit, save
from console.access.actor import Actor
from executions.alerts.models import Alert, AlertType
from executions.alerts.shapes import AlertCreateRequest, AlertUpdateRequest
from executions.callbacks.actions import signing_secrets


@transaction.atomic
def create(*, actor: Actor, write: AlertCreateRequest) -> Alert:
    signing_secrets(actor.project)  # Made now, so that no sender has to lock the project for it.
    return _write(actor, Alert(project=actor.project, events=AlertType.values), write)


@transaction.atomic
def update(*, actor: Actor, id: str, write: AlertUpdateRequest) -> Alert:
    return _write(actor, lock_for_edit(Alert, actor, id), write)


def _write(actor: Actor, alert: Alert, write: AlertUpdateRequest) -> Alert:
    if write.events:
        write.events = [each for each in AlertType if each in write.events]
    changed = assign(alert, write, "name", "events")
    if write.url:
        alert.place.seal({"url": write.url}, by=actor.name)
        changed.append("url")
    return save(actor, alert, changed, events=[str(each) for each in alert.events])
