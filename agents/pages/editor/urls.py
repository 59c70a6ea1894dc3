from django.urls import path

from agents.pages.editor import views

urlpatterns = [
    path("agents/new", views.editor, name="new"),
    path("agents/candidates", views.subagent_candidates, name="candidates"),
    path("agents/<agent_id>/edit", views.editor, name="edit"),
]
