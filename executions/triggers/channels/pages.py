"""A channel's pages. A test message takes the way of a real one, after the signature's check."""

from secrets import token_hex
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from agents.resources.pages.screens import about_kind, common_urls, edit_page, edited, render_detail
from agents.resources.queries import get_resource
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.db.ids import new_id
from console.errors import NotFound
from console.pages.forms import posted, refusals_on
from console.pages.rendering import is_on_screen, render_page, stamp_of
from console.sealing.signing import in_use
from console.validation.shapes import parse
from executions.callbacks.models import callback_of
from executions.models import Execution
from executions.models.content import exchange_of
from executions.models.execution import DeliveryStatus
from executions.models.queries import get_execution
from executions.models.readings import log_work
from executions.pages.composing.variables import VariablesField
from executions.triggers.channels import actions
from executions.triggers.channels.models import Channel
from executions.triggers.channels.queries import ConversationQuery, list_conversations
from executions.triggers.channels.receiving import receive
from executions.triggers.channels.shapes import ChannelCreateRequest, ChannelMessageRequest
from executions.triggers.forms import ALIASES, TriggerForm

CONVERSATIONS_SHOWN = 10


class ChannelForm(TriggerForm):
    callback_url = forms.CharField(
        label="Callback URL",
        required=False,
        widget=forms.URLInput({"placeholder": "https://example.com/replies"}),
        help_text="Each reply is POSTed here. Without it, replies stay in the session.",
    )

    def body(self) -> dict[str, Any]:
        return super().body() | {"callbackUrl": self.cleaned_data["callback_url"] or None}


class RotationForm(forms.Form):
    overlap = forms.BooleanField(
        label="Keep the old secret working for 24 hours",
        required=False,
        initial=True,
        help_text="This leaves time to switch over. Turn it off if the secret has leaked.",
    )


class TrialForm(forms.Form):
    text = forms.CharField(
        label="Message",
        widget=forms.Textarea({"rows": 2}),
        help_text="This is a real session: its tools have their effects.",
    )
    conversation_key = forms.CharField(
        max_length=256,
        widget=forms.TextInput({"class": "mono"}),
        help_text="Change it to begin another conversation.",
    )
    variables = VariablesField()
    call_back = forms.BooleanField(label="Send the reply to the callback URL too", required=False)


@project_page(Permission.READ_RESOURCES)
def show_channel(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    channel = get_resource(Channel, actor.project, id)
    query = ConversationQuery(limit=CONVERSATIONS_SHOWN, cursor=request.GET.get("cursor", ""))
    page = list_conversations(channel, query, order="-latest_id")
    stamp = stamp_of([progress_of(conversation.latest) for conversation in page.data])
    if is_on_screen(request, stamp):
        return HttpResponse(status=204)
    inbound = reverse("api:send_channel_message", args=[actor.project.id, id])
    return render_detail(
        request,
        actor,
        channel,
        page=page,
        stamp=stamp,
        inbound_url=request.build_absolute_uri(inbound),
        secrets=in_use(channel.place),
        form=blank_form(),
    )


FORM = "resources/channels/form.html"


@project_page(Permission.EDIT)
def new(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = ChannelForm(posted(request), Channel(project=actor.project))
    if form.is_valid():
        with refusals_on(form, ALIASES):
            write = parse(ChannelCreateRequest, form.body())
            return _show_secret(request, *actions.create(actor=actor, write=write))
    return render_page(request, FORM, about_kind(Channel, actor) | {"form": form})


@project_page(Permission.EDIT)
def edit(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    channel = edited(Channel, actor, id)
    form = ChannelForm(posted(request), channel)
    return edit_page(
        request, actor, channel, form, ChannelCreateRequest, actions, template=FORM, aliases=ALIASES
    )


@project_page(Permission.EDIT)
def rotate(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    channel, form = edited(Channel, actor, id), RotationForm(posted(request))
    if form.is_valid():
        secret = actions.rotate_secret(actor=actor, id=id, **form.cleaned_data)
        return _show_secret(request, channel, secret)
    context = {"resource": channel, "form": form}
    return render_page(request, "resources/channels/rotate.html", context)


def _show_secret(request: HttpRequest, channel: Channel, secret: str) -> HttpResponse:
    context = {"resource": channel, "secret": secret}
    return render_page(request, "resources/channels/secret.html", context)


TEMPLATE = "resources/channels/trial.html"


def blank_form() -> TrialForm:
    return TrialForm(initial={"conversation_key": f"test-{token_hex(3)}"})


def progress_of(turn: Execution) -> tuple[str, str, str | None]:
    callback = callback_of(turn)
    return turn.id, turn.status, callback.status if callback else None


@require_POST
@project_page(Permission.START_WORK)
def send_test(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    channel, form = get_resource(Channel, actor.project, id), TrialForm(request.POST)
    context: dict[str, Any] = {"resource": channel, "form": form}
    if form.is_valid():
        typed = form.cleaned_data
        body = {
            "conversationKey": typed["conversation_key"],
            "messageId": new_id("test"),
            "variables": typed["variables"],
            "text": typed["text"].replace("\r\n", "\n"),
        }
        with refusals_on(form):
            message = parse(ChannelMessageRequest, body)
            receipt, _ = receive(channel, message, call_back=typed["call_back"])
            log_work(actor, [receipt.execution])
            context |= _reply(receipt.execution) | {"form": TrialForm(initial=typed | {"text": ""})}
    return render_page(request, TEMPLATE, context)


@project_page(Permission.START_WORK)
def show_reply(request: HttpRequest, actor: Actor, id: str, execution_id: str) -> HttpResponse:
    channel = get_resource(Channel, actor.project, id)
    turn = get_execution(actor, execution_id)
    if not channel.receipts.filter(execution=turn).exists():
        raise NotFound("execution.not_found")
    context = _reply(turn)
    if is_on_screen(request, context["reply_stamp"]):
        return HttpResponse(status=204)
    log_work(actor, [turn])
    return render_page(request, f"{TEMPLATE}#reply", context | {"resource": channel})


def _reply(turn: Execution) -> dict[str, Any]:
    progress = progress_of(turn)
    return {
        "turn": turn,
        "said": exchange_of(turn),
        "reply_stamp": stamp_of(progress),
        "is_pending": not turn.finished_at or DeliveryStatus.PENDING in progress,
    }


app_name = "channels"
urlpatterns = [
    path("<str:id>/rotate", rotate, name="rotate"),
    path("<str:id>/test", send_test, name="test"),
    path("<str:id>/test/<str:execution_id>", show_reply, name="reply"),
    *common_urls(Channel, new=new, detail=show_channel, edit=edit),
]
