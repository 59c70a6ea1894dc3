from django.urls import path

from executions.pages import detail, listing

app_name = "executions"

urlpatterns = [
    path("executions", listing.list_executions, name="list"),
    path("executions/<str:execution_id>", detail.show_execution, name="detail"),
    path("overview", listing.list_executions, name="overview"),
]
