"""Sums by hour and by day, so that no page reads a period's executions.

Every execution is either `Uncounted` or in the sums, and moves over in one statement. A subject
is an agent's id, `profile:` and a key, or `inline`. Trials are left out of the sums.
"""

import pgtrigger
from django.db import models

from console.access.models import Project
from executions.models import Execution


class Uncounted(models.Model):
    """A row of its own for each new execution, so that no two turns wait for the same counter."""

    execution_id = models.CharField(primary_key=True, max_length=40, db_collation="C")
    project_id = models.CharField(max_length=40, db_collation="C")

    def __str__(self) -> str:
        return self.execution_id


class WatchedExecution(Execution):
    """Carries the trigger, so that the engine needn't know of the overview."""

    class Meta:
        proxy = True
        triggers = [
            pgtrigger.Trigger(
                name="note_as_uncounted",
                level=pgtrigger.Statement,
                when=pgtrigger.After,
                operation=pgtrigger.Insert,
                referencing=pgtrigger.Referencing(new="added"),  # type: ignore[no-untyped-call]
                func="INSERT INTO overview_uncounted (execution_id, project_id) "
                "SELECT id, project_id FROM added; RETURN NULL;",
            )
        ]


class Span(models.TextChoices):
    HOUR = "hour"
    DAY = "day"


class Slot(models.Model):
    """Finished live executions of one kind, by the UTC hour or day in which they were accepted."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+", db_index=False)
    subject = models.TextField(db_collation="C", blank=True)
    span = models.CharField(max_length=4, choices=Span, db_collation="C")
    start = models.DateTimeField()
    version = models.PositiveIntegerField(help_text="An agent's, else 0.")
    label = models.TextField(db_collation="C", blank=True)
    executions = models.PositiveIntegerField()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.subject} in the {self.span} from {self.start}"


class Tally(Slot):
    pk = models.CompositePrimaryKey("project", "subject", "span", "start", "version", "label")
    failures = models.PositiveIntegerField()
    timed = models.PositiveIntegerField(help_text="How many started, and so have a duration.")
    seconds = models.FloatField()
    tokens = models.PositiveBigIntegerField(null=True)
    cost = models.DecimalField(max_digits=24, decimal_places=10, null=True)

    class Meta:
        indexes = [models.Index(fields=["project", "span", "start"], name="tally_by_time")]


class Frequency(Slot):
    """Those with one cause of failure, or in one band of durations. A blank subject has all."""

    class Kind(models.TextChoices):
        CAUSE = "cause"
        BAND = "band"

    pk = models.CompositePrimaryKey(
        "project", "subject", "span", "start", "version", "label", "kind", "value"
    )
    kind = models.CharField(max_length=5, choices=Kind, db_collation="C")
    value = models.TextField(db_collation="C")
