from django.urls import path

from agents.resources.pages import common_urls
from executions.channels.models import Channel
from executions.channels.pages import detail, editing, trial

app_name = "channels"
urlpatterns = [
    *common_urls(Channel),
    path("new", editing.new, name="new"),
    path("<str:id>", detail.show_channel, name="detail"),
    path("<str:id>/edit", editing.edit, name="edit"),
    path("<str:id>/rotate", editing.rotate, name="rotate"),
    path("<str:id>/test", trial.send_test, name="test"),
    path("<str:id>/test/<str:execution_id>", trial.show_reply, name="reply"),
]
