"""All that a project holds of one customer, who is the `user` of some work."""

from dataclasses import dataclass

from django.db.models import QuerySet

from agents.resources.memory.models import MemoryFile
from console.access.models import Project
from executions.experiments.models import Case
from executions.models import Execution, Feedback, File, Session
from executions.runs.models import Run


@dataclass(frozen=True)
class Customer:
    project: Project
    user: str

    def __post_init__(self) -> None:
        assert self.user, "Work without a user is everybody's."

    @property
    def executions(self) -> QuerySet[Execution]:
        return Execution.objects.filter(project=self.project, user=self.user)

    @property
    def sessions(self) -> QuerySet[Session]:
        return Session.objects.filter(project=self.project, user=self.user)

    @property
    def runs(self) -> QuerySet[Run]:
        return Run.objects.filter(project=self.project, user=self.user)

    @property
    def feedback(self) -> QuerySet[Feedback]:
        return Feedback.objects.filter(execution__in=self.executions.exclude(rating=""))

    @property
    def files(self) -> QuerySet[File]:
        uses = File.executions.through.objects.filter(execution__in=self.executions)
        return File.objects.filter(id__in=uses.values("file"))

    @property
    def cases(self) -> QuerySet[Case]:
        return Case.objects.filter(source__in=self.executions, redacted_at=None)

    @property
    def memory(self) -> QuerySet[MemoryFile]:
        return MemoryFile.objects.filter(store__project=self.project, user=self.user)

    @property
    def shared_memory(self) -> QuerySet[MemoryFile]:
        """Everybody's files that this customer's work was the last to write."""
        shared = MemoryFile.objects.filter(store__project=self.project, user="")
        return shared.exclude(execution_id="").filter(execution_id__in=self.executions.values("id"))

    def exists(self) -> bool:
        return any(rows.exists() for rows in (self.executions, self.sessions, self.memory))

    def counts(self) -> dict[str, int]:
        return {
            "sessions": self.sessions.count(),
            "executions": self.executions.count(),
            "runs": self.runs.count(),
            "memoryFiles": self.memory.count(),
        }
