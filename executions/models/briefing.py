from django.db import models

from console.access.models import Project
from console.db.fields import OrderedJSONField


class Briefing(models.Model):
    """What model calls were sent beside the prompt and messages, kept once. It is no content."""

    digest = models.CharField(primary_key=True, max_length=32)
    project = models.ForeignKey(Project, models.PROTECT, related_name="+", db_index=False)
    value = OrderedJSONField(help_text="See `executions.engine.briefings`.")

    def __str__(self) -> str:
        return self.digest
