from django.urls import path

from agents.labels.pages import approvals, labels, live, moving

app_name = "labels"

AGENT = "agents/<str:agent_id>"
LABEL = f"{AGENT}/labels/<str:label>"

urlpatterns = [
    path(f"{AGENT}/labels", labels.list_labels, name="list"),
    path(f"{AGENT}/labels/move", moving.move_label, name="move"),
    path(f"{AGENT}/labels/history", labels.label_history, name="history"),
    path(f"{LABEL}/rollback", labels.roll_back, name="roll_back"),
    path(f"{LABEL}/delete", labels.delete, name="delete"),
    path(f"{LABEL}/protect", labels.set_protection, {"protected": True}, name="protect"),
    path(f"{LABEL}/unprotect", labels.set_protection, {"protected": False}, name="unprotect"),
    path("audit/live/", live.show_live, name="live"),
    path("version-choices", labels.offer_versions, name="version_choices"),
    path("label-requests", approvals.list_requests, name="requests"),
    path("label-requests/<str:request_id>", approvals.review_request, name="request"),
]
