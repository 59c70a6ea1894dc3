from django.db.models import QuerySet

from console.validation.shapes import Moment
from executions.models.execution import DeliveryStatus
from executions.models.search import SearchQuery
from executions.pages.filters import Filters
from executions.runs.models import Run
from executions.runs.queries import find_runs


class RunSearch(SearchQuery):
    """An agent or a cause is that of any node."""

    user: str = ""
    agent_id: str = ""
    error_code: str = ""
    delivery_status: DeliveryStatus | None = None
    since: Moment | None = None
    until: Moment | None = None


class RunFilters(Filters):
    MAIN = ["q", "errorCode", "deliveryStatus", "agentId"]
    MORE = ["since", "until", "user"]
    QUERY = RunSearch
    REPAIRS = {"runs.retry": "Retry", "runs.redeliver": "Redeliver", "runs.cancel": "Cancel"}

    def matching(self, query: RunSearch) -> QuerySet[Run]:
        runs = find_runs(self.actor, user=query.user)
        for name in ("agent_id", "error_code"):
            if value := getattr(query, name):
                nodes = self.actor.project.executions.filter(**{name: value})
                runs = runs.filter(id__in=nodes.values("node__run"))
        filters = {
            "callback__status": query.delivery_status,
            "created_at__gte": query.since,
            "created_at__lt": query.until,
        }
        return runs.filter(**{name: value for name, value in filters.items() if value})
