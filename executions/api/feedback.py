from datetime import datetime
from typing import Self

from ninja import Query
from pydantic import Field

from console.access.roles import Permission
from console.api.routing import ApiRequest, Key, ProjectRouter
from console.db.paging import Listing, ListQuery, Page, paginate
from console.validation.shapes import Output
from executions.actions.feedback import FeedbackRequest, rate, withdraw_rating
from executions.models import Feedback, Rating
from executions.models.queries import get_execution
from executions.models.readings import log_work

router = ProjectRouter(tags=["Executions"])
PATH = "/executions/{execution_id}/feedback"


class FeedbackResponse(Output):
    execution_id: str
    rating: Rating
    comment: str | None = Field(description="Content: null for auditors, and once redacted.")
    author: str
    created_at: datetime

    @classmethod
    def of(cls, feedback: Feedback, *, with_content: bool = True) -> Self:
        return cls(
            execution_id=feedback.execution_id,
            rating=Rating(feedback.rating),
            comment=feedback.comment if with_content and feedback.comment else None,
            author=feedback.author_name,
            created_at=feedback.created_at,
        )


class FeedbackWithdrawn(Output):
    execution_id: str


@router.post(PATH, auth=Key(Permission.HANDLE_WORK), response=FeedbackResponse)
def rate_execution(
    request: ApiRequest, execution_id: str, body: FeedbackRequest
) -> FeedbackResponse:
    """Replaces this key's earlier feedback. A chat completion's `id` is its execution's."""
    return FeedbackResponse.of(rate(actor=request.auth, execution_id=execution_id, write=body))


@router.get(PATH, auth=Key(Permission.SEE_WORK), response=Listing[FeedbackResponse])
def list_execution_feedback(
    request: ApiRequest, execution_id: str, query: Query[ListQuery]
) -> Page[FeedbackResponse]:
    execution = get_execution(request.auth, execution_id)
    page = paginate(execution.feedback.all(), query, scope=execution.id)
    if any(each.comment for each in page.data):
        log_work(request.auth, [execution])
    with_content = request.auth.may(Permission.HANDLE_WORK)
    return page.map(lambda each: FeedbackResponse.of(each, with_content=with_content))


@router.delete(PATH, auth=Key(Permission.HANDLE_WORK), response=FeedbackWithdrawn)
def withdraw_execution_feedback(request: ApiRequest, execution_id: str) -> FeedbackWithdrawn:
    """Takes back this key's feedback, if it gave any."""
    withdraw_rating(actor=request.auth, execution_id=execution_id)
    return FeedbackWithdrawn(execution_id=execution_id)
