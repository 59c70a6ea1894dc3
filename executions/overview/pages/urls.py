from django.urls import path

from executions.overview.pages import health, project

app_name = "overview"
urlpatterns = [
    path("overview", project.show_overview, name="show"),
    path("agents/<str:agent_id>/health", health.show_health, name="health"),
]
