"""Daily sums, so that the overview never reads a period's executions.

Every execution is either `Uncounted` or in the sums, and moves over in one statement. A subject
is an agent's id, `profile:` and a key, or `inline`.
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


class Tally(models.Model):
    """One subject's finished executions, by the UTC day on which they were accepted."""

    pk = models.CompositePrimaryKey("project", "day", "subject")
    project = models.ForeignKey(Project, models.PROTECT, related_name="+", db_index=False)
    day = models.DateField()
    subject = models.TextField(db_collation="C")
    executions = models.PositiveIntegerField()
    failures = models.PositiveIntegerField()
    timed = models.PositiveIntegerField(help_text="How many started, and so have a duration.")
    seconds = models.FloatField()
    tokens = models.PositiveBigIntegerField(null=True)
    cost = models.DecimalField(max_digits=24, decimal_places=10, null=True)

    def __str__(self) -> str:
        return f"{self.subject} on {self.day}"


class Frequency(models.Model):
    """How often a cause of failure, or a band of durations, came up on a day."""

    class Kind(models.TextChoices):
        CAUSE = "cause"
        BAND = "band"

    pk = models.CompositePrimaryKey("project", "subject", "day", "kind", "value")
    project = models.ForeignKey(Project, models.PROTECT, related_name="+", db_index=False)
    subject = models.TextField(db_collation="C", blank=True, help_text="Blank: the whole project.")
    day = models.DateField()
    kind = models.CharField(max_length=5, choices=Kind, db_collation="C")
    value = models.TextField(db_collation="C")
    count = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.kind} {self.value} on {self.day}"
