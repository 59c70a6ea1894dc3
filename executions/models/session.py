from typing import Any

from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils import timezone

from agents.drafts.models import AgentDraft
from agents.models import Agent
from console.access.models import Project
from console.db.fields import OrderedJSONField, user_field
from console.db.ids import id_field
from console.db.words import WordsField, vector_in
from executions.models.traffic import label_field, traffic_field


class Session(models.Model):
    """Its status, usage and messages are those of its turns, so none is stored here."""

    id = id_field("sess")
    project = models.ForeignKey(Project, models.PROTECT, related_name="sessions", db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="sessions", db_index=False)
    agent_version = models.PositiveIntegerField()
    label = label_field()
    draft = models.ForeignKey(
        AgentDraft, models.PROTECT, null=True, related_name="sessions", db_index=False
    )
    setup = OrderedJSONField(help_text="An `executions.plans.setup.Setup`, for its next turn.")
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="children")
    tree = models.CharField(max_length=40, help_text="The id of its topmost session or execution.")
    traffic = traffic_field()
    user = user_field()
    variables = models.JSONField(
        default=dict, db_default={}, help_text="For its next turn. Content, like its last turn's."
    )
    title = models.CharField(max_length=256, blank=True)
    metadata = OrderedJSONField(default=dict)
    words = WordsField(default="", db_default="", help_text="Of its title, user and metadata.")
    source_service = models.CharField(max_length=100)
    created_by = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    archived_at = models.DateTimeField(null=True)
    redacted_at = models.DateTimeField(null=True)

    status: str  # Annotated by `executions.sessions.queries`.
    shown_status: str  # Set there too, for pages.

    class Meta:
        indexes = [
            models.Index(fields=["project", "id"], name="session_by_project"),
            models.Index(
                fields=["project", "created_at"],
                condition=~models.Q(variables={}),
                name="session_with_variables",
            ),
            models.Index(fields=["agent", "id"], name="session_by_agent"),
            GinIndex(fields=["words"], name="session_by_words"),
            models.Index(
                fields=["project", "user", "id"],
                condition=~models.Q(user=""),
                name="session_by_user",
            ),
        ]

    def __str__(self) -> str:
        return self.id

    def save(self, **options: Any) -> None:
        if self._state.adding:
            self.words = vector_in(self.project_id, [self.title, self.user, self.metadata])
        super().save(**options)

    @property
    def is_delegated(self) -> bool:
        return self.tree != self.id
