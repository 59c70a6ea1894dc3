from django.db.models import QuerySet

from console.validation.shapes import Moment
from executions.models.execution import DeliveryStatus
from executions.models.search import SearchQuery
from executions.pages.filters import Filters
from executions.runs.models import Run
from executions.runs.queries import find_runs


class RunSearch(SearchQuery):
    """A cause is that of any node."""

    user: str = ""
    error_code: str = ""
    delivery_status: DeliveryStatus | None = None
    since: Moment | None = None
    until: Moment | None = None


class RunFilters(Filters):
    MAIN = ["q", "errorCode", "deliveryStatus"]
    MORE = ["since", "until", "user"]
    QUERY = RunSearch
    REPAIRS = {"runs.retry": "Retry", "runs.redeliver": "Redeliver", "runs.cancel": "Cancel"}

    def matching(self, query: RunSearch) -> QuerySet[Run]:
        runs = find_runs(self.actor, user=query.user)
        if query.error_code:
            failed = self.actor.project.executions.filter(error_code=query.error_code)
            runs = runs.filter(id__in=failed.values("node__run"))
        filters = {
            "callback__status": query.delivery_status,
            "created_at__gte": query.since,
            "created_at__lt": query.until,
        }
        return runs.filter(**{name: value for name, value in filters.items() if value})
