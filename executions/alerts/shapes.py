from datetime import datetime
from typing import Annotated, Literal

from django.conf import settings
from pydantic import Field, computed_field

from agents.resources.shapes import ResourceRequest, ResourceResponse
from console.db.paging import ListQuery
from console.validation.shapes import Name, Output, omitted
from console.validation.urls import Url
from executions.alerts.models import AlertState, AlertType

Events = Annotated[
    list[Annotated[AlertType, Field(strict=False)]], Field(min_length=1, max_length=len(AlertType))
]


class AlertUpdateRequest(ResourceRequest):
    url: Url | None = omitted(repr=False, description="Write-only.")
    events: Events | None = omitted(description="The types to send. By default, all.")


class AlertCreateRequest(AlertUpdateRequest):
    name: Name
    url: Url = Field(repr=False, description="Write-only.")


class AlertResponse(ResourceResponse):
    events: list[AlertType]


class AlertTestResponse(Output):
    delivered: bool
    status_code: int | None
    problem: str | None


class AlertAttachment(Output):
    color: str
    title: str
    title_link: str = Field(serialization_alias="title_link")


class AlertPayload(Output):
    type: AlertType
    state: AlertState
    text: str = Field(description="Escaped for Slack and Mattermost.")
    url: str
    project_id: str
    trouble_id: str | None = Field(description="The same at its start and end. Null in a test.")
    attachments: list[AlertAttachment] = Field(description="The link, for Slack and Mattermost.")


class TroubleQuery(ListQuery):
    status: Literal["open", "all"] = "open"


class TroubleResponse(Output):
    id: str
    type: AlertType
    text: str
    path: str = Field(exclude=True)
    started_at: datetime
    ended_at: datetime | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def url(self) -> str:
        return f"{settings.LINK_ORIGIN}{self.path}"
