from django.urls import include, path

from executions.pages import detail, feedback, files, listing, repairs, starting
from executions.pages.composing.schema_rows import rows_as_json
from executions.pages.composing.tools import discover_tools

app_name = "executions"

execution_pages = [
    path("definition", detail.show_definition, name="definition"),
    path("content/<int:content_id>", detail.download, name="download"),
    path("screenshots/<int:content_id>", detail.show_screenshot, name="screenshot"),
    path("feedback", feedback.give_feedback, name="feedback"),
    path("feedback/thumb", feedback.press_thumb, name="thumb"),
    path("retry", repairs.retry_execution, name="retry"),
    path("resume", repairs.resume_execution, name="resume"),
    path("cancel", repairs.cancel_execution, name="cancel"),
    path("redeliver", repairs.redeliver_callback, name="redeliver"),
    path("redact", repairs.redact_execution, name="redact"),
]

urlpatterns = [
    path("files/upload", files.upload_file, name="upload"),
    path("files/<str:file_id>", files.show_file, name="file"),
    path("executions", listing.list_executions, name="list"),
    path("executions/new", starting.new_execution, name="new"),
    path("executions/tools", discover_tools, name="tools"),
    path("executions/schema", rows_as_json, name="schema"),
    path("executions/<str:execution_id>", detail.show_execution, name="detail"),
    path("executions/<str:execution_id>/", include(execution_pages)),
]
