from django.urls import URLPattern, URLResolver, include, path

from console.access.pages import projects
from console.pages.search import search
from console.web.admin_site import site

# Every view here is guarded by `console.access.guards.project_page`.
project_pages: list[URLPattern | URLResolver] = [
    path("", projects.enter, name="project"),
    path("", include("console.access.pages.urls")),
    path("", include("console.audit.pages")),
    path("audit/evidence/", include("executions.evidence.pages")),
    path("search/", search, name="search"),
    path("", include("agents.pages.urls")),
    path("", include("agents.pages.drafts")),
    path("", include("executions.workbench.pages")),
    path("", include("executions.first_steps.pages")),
    path("", include("agents.resources.pages.urls")),
    path("", include("agents.labels.pages.urls")),
    path("", include("executions.support.pages.urls")),  # Before ids could match its paths.
    path("", include("executions.sessions.pages.urls")),
    path("automations/", include("executions.triggers.automations.pages")),
    path("channels/", include("executions.triggers.channels.pages")),
    path("", include("executions.triggers.pages")),
    path("", include("executions.experiments.pages.urls")),
    path("test-sets/", include("executions.experiments.pages.sets")),
    path("", include("executions.pages.urls")),
    path("", include("executions.overview.pages.urls")),
    path("", include("executions.profiles.pages.urls")),
    path("", include("executions.runs.pages.urls")),
    path("", include("executions.policy.pages")),
    path("", include("executions.rollouts.pages")),
    path("alerts/", include("executions.alerts.pages")),
    path("", include("executions.callbacks.pages")),
]

urlpatterns = [
    path("v1/", include("console.api.urls")),
    path("", include("console.access.urls")),
    path("", include("agents.pages.sign_ins")),
    path("admin/", site.urls),
    path("p/<str:project_id>/", include(project_pages)),
]

handler400 = "console.pages.errors.bad_request"
handler403 = "console.pages.errors.forbidden"
handler404 = "console.pages.errors.not_found"
handler429 = "console.pages.errors.too_many_requests"  # allauth asks for this one.
handler500 = "console.pages.errors.server_error"
