from typing import Any, Self

from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q

from console.db.words import WordsField, opening_of, vector_in
from executions.models.execution import Execution


class Words(models.Model):
    """What an execution is found by. It is content, and goes with redaction."""

    execution = models.OneToOneField(
        Execution, models.PROTECT, primary_key=True, related_name="words"
    )
    part_of = models.CharField(
        max_length=40, blank=True, db_collation="C", help_text="Its session or run."
    )
    opening = models.TextField(blank=True, help_text="The first words of its input, for lists.")
    vector = WordsField()
    is_final = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "words"
        indexes = [
            # The costly index takes each execution once, when nobody waits for its answer.
            GinIndex(fields=["vector"], condition=Q(is_final=True), name="words_by_vector"),
            models.Index(fields=["execution"], condition=Q(is_final=False), name="words_under_way"),
            models.Index(
                fields=["part_of", "execution"], condition=~Q(part_of=""), name="words_by_whole"
            ),
        ]

    def __str__(self) -> str:
        return f"Words of {self.execution_id}"

    @classmethod
    def of(cls, execution: Execution, input: Any) -> Self:
        """As it begins. `executions.lifecycle.indexing` adds the rest."""
        is_node = execution.tree.startswith("run_")
        return cls(
            execution_id=execution.id,
            part_of=execution.session_id or (execution.tree if is_node else ""),
            opening=opening_of(input),
            vector=vector_in(execution.project_id, [execution.user, execution.metadata, input]),
        )
