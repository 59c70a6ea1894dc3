import pytest
from django.db import DatabaseError, transaction

from console.access.actor import Actor
from console.audit.models import Reading
from console.audit.readings import forget_user, log_reading
from executions.models import Execution


def test_the_access_log_forgets_a_user_and_nothing_else(api, project):
    read = Execution(project=project, user="visitor-1")
    for _ in range(2):
        log_reading(Actor.for_key(api.key), [read, read])
    for change in [{"reader_name": "Nobody"}, {"user": "visitor-2"}, {"user": "", "address": "x"}]:
        with pytest.raises(DatabaseError), transaction.atomic():
            Reading.objects.update(**change)
    with pytest.raises(DatabaseError), transaction.atomic():
        Reading.objects.all().delete()

    forget_user(project, "visitor-1")

    kept = Reading.objects.values_list("reader_id", "record_type", "record_id", "user")
    assert list(kept) == [(api.key.id, "execution", read.id, "")]
