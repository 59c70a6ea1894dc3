from django.db import models
from django.utils import timezone

from executions.models.execution import Execution, Rating


class Feedback(models.Model):
    """What one key, member or channel last said of an answer. Written under the tree's lock."""

    execution = models.ForeignKey(
        Execution, models.PROTECT, related_name="feedback", db_index=False
    )
    author_id = models.CharField(max_length=40)
    author_name = models.TextField()
    rating = models.CharField(max_length=4, choices=Rating)
    comment = models.TextField(blank=True, help_text="Content: redaction empties it.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["execution", "author_id"], name="feedback_is_unique")
        ]

    def __str__(self) -> str:
        return f"{self.rating} for {self.execution_id}"
