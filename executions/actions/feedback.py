"""Rating an answer."""

from django.db import transaction
from django.utils import timezone
from pydantic import Field

from console.access.actor import Actor
from console.validation.shapes import Shape
from executions.models import Execution, Feedback, Rating
from executions.models.queries import get_execution
from executions.models.tree import lock_execution

MAX_COMMENT = 4000


class FeedbackRequest(Shape):
    rating: Rating = Field(strict=False)
    comment: str | None = Field(default=None, max_length=MAX_COMMENT)


@transaction.atomic
def rate(*, actor: Actor, execution_id: str, write: FeedbackRequest) -> Feedback:
    """It replaces what the actor said before. A redacted execution takes the rating alone."""
    execution = lock_execution(get_execution(actor, execution_id).id)
    feedback, _ = execution.feedback.update_or_create(
        author_id=actor.id,
        defaults={
            "author_name": actor.name,
            "rating": write.rating,
            "comment": "" if execution.redacted_at else write.comment or "",
            "created_at": timezone.now(),
        },
    )
    _sum_up(execution)
    return feedback


@transaction.atomic
def withdraw_rating(*, actor: Actor, execution_id: str) -> None:
    execution = lock_execution(get_execution(actor, execution_id).id)
    execution.feedback.filter(author_id=actor.id).delete()
    _sum_up(execution)


def _sum_up(execution: Execution) -> None:
    """One person's praise doesn't hide another's complaint."""
    given = set(execution.feedback.values_list("rating", flat=True))
    execution.rating = next((each for each in (Rating.DOWN, Rating.UP) if each in given), "")
    execution.save(update_fields=["rating"])
