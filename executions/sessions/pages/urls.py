from django.urls import path

from executions.sessions.pages import controls, listing, reading, try_it, waiting

app_name = "sessions"
urlpatterns = [
    path("sessions", listing.list_sessions, name="list"),
    path("sessions/<str:session_id>", reading.show_session, name="detail"),
    path("sessions/<str:session_id>/news", reading.show_news, name="news"),
    path("sessions/<str:session_id>/stream", reading.stream_news, name="stream"),
    path("sessions/<str:session_id>/send", controls.send, name="send"),
    path("sessions/<str:session_id>/confirm", controls.answer, name="confirm"),
    path("sessions/<str:session_id>/interrupt", controls.interrupt, name="interrupt"),
    path("sessions/<str:session_id>/archive", controls.archive, name="archive"),
    path("sessions/<str:session_id>/redact", controls.redact, name="redact"),
    path("agents/<str:agent_id>/try", try_it.try_agent, name="try"),
    path("waiting", waiting.list_waiting, name="waiting"),
    path("waiting/count", waiting.count_waiting, name="count"),
]
