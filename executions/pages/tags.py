"""How work's status, time, tokens and cost are written: `{% load work %}`. Unknown is a dash."""

from datetime import timedelta
from decimal import Decimal

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from console.access.actor import Actor
from console.pages.charts import UNKNOWN
from executions.models import Execution
from executions.models.usage import Usage

register = template.Library()


# A status that isn't here is neutral, and reads as its name does.
LOOKS = {
    "RUNNING": ("Running", "info live"),
    "STARTED": ("Running", "info live"),
    "REQUIRES_ACTION": ("Needs an answer", "warning"),
    "COMPLETED": ("Completed", "success"),
    "SUCCEEDED": ("Succeeded", "success"),
    "PASSED": ("Passed", "success"),
    "UNDECIDED": ("Undecided", "warning"),
    "DELIVERED": ("Delivered", "success"),
    "PENDING": ("Pending", "warning"),
    "FAILED": ("Failed", "danger"),
    "ERROR": ("Error", "warning"),
    "LAST_TURN_FAILED": ("Last turn failed", "danger"),
    "NOT_STARTED": ("Couldn't start", "danger"),
    "SKIPPED_POLICY": ("Skipped by policy", "warning"),
    "SKIPPED_DUPLICATE": ("Duplicate", ""),
    "SKIPPED_MODEL": ("Model declined", "warning"),
    "SKIPPED_DEPENDENCY": ("Skipped", ""),
}


def _look(status: str) -> tuple[str, str]:
    return LOOKS.get(status.upper(), (status.replace("_", " ").capitalize(), ""))


@register.filter
def status_label(status: str) -> str:
    return _look(status)[0]


@register.filter
def tone(status: str) -> str:
    """For a notice or marker, which unlike a pill is never neutral."""
    return _look(status)[1].removesuffix(" live") or "info"


@register.simple_tag
def status_pill(status: str) -> SafeString:
    """For an execution, step, session, delivery, run or node."""
    label, classes = _look(status)
    return format_html('<span class="badge dot {}">{}</span>', classes, label)


@register.filter
def duration(value: timedelta | None) -> str:
    if not isinstance(value, timedelta):
        return UNKNOWN
    seconds = value.total_seconds()
    if round(seconds, 3) < 1:
        return f"{seconds * 1000:.0f} ms"
    if round(seconds, 1) < 60:
        return f"{seconds:.1f} s"
    minutes, seconds = divmod(round(seconds), 60)
    if minutes < 60:
        return f"{minutes} min {seconds} s"
    return f"{minutes // 60} h {minutes % 60} min"


@register.filter
def tokens(value: Usage | int | None) -> str:
    """A count, or the total of an execution or step."""
    if isinstance(value, Usage):
        known = [count for count in (value.input_tokens, value.output_tokens) if count is not None]
        value = sum(known) if known else None
    return f"{value:,}" if isinstance(value, int) else UNKNOWN


@register.filter
def cost(dollars: Decimal | float | None) -> str:
    if not isinstance(dollars, Decimal | float | int):
        return UNKNOWN
    if 0 < dollars < 0.0001:
        return "<$0.0001"
    return f"${dollars:,.4f}" if 0 < dollars < 1 else f"${dollars:,.2f}"


@register.filter
def rating_by(execution: Execution, actor: Actor) -> str | None:
    mine = execution.feedback.filter(author_id=actor.id).values_list("rating", flat=True)
    return mine.first() if execution.rating else None


def customer_url(project_id: str, user: str) -> str:
    """In the query, since an id may hold anything, and the server's log leaves queries out."""
    return reverse("support:customer", args=[project_id], query={"user": user})


@register.simple_tag(takes_context=True)
def customer_link(context: template.Context, user: str) -> SafeString:
    return format_html('<a href="{}">{}</a>', customer_url(context["actor"].project.id, user), user)
