"""The tags that every template has. `docs/developing/extending.md` shows how to use them."""

from datetime import UTC, datetime
from functools import cache
from typing import Any

from django import template
from django.forms.utils import ErrorList
from django.template import RequestContext
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString

from console.access.models import Project
from console.pages.fields import message_of
from console.pages.navigation import Navigation

register = template.Library()

NOTICE_ICONS = {"info": "info", "success": "check-circle", "warning": "alert", "danger": "x-circle"}
SHORT_ID_TAIL = 6


@register.filter
def worded(errors: ErrorList) -> ErrorList:
    if not errors:
        return errors
    messages = [message_of(error) for error in errors.as_data()]
    return ErrorList(messages, renderer=errors.renderer, field_id=errors.field_id)  # type: ignore[attr-defined]


@register.simple_tag
def stylesheet(name: str) -> SafeString:
    return format_html('<link rel="stylesheet" href="{}">', static(f"css/{name}.css"))


@register.simple_tag
def script(name: str) -> SafeString:
    return format_html('<script type="module" src="{}"></script>', static(f"js/{name}.js"))


@register.simple_tag(name="icon")
@cache  # A page may have a hundred.
def draw(name: str) -> SafeString:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name
    )


@register.simple_tag
def time(value: datetime | None, exact: bool = False) -> SafeString:
    if not value:
        return SafeString('<span class="muted">—</span>')
    value = value.astimezone(UTC)
    return format_html(
        '<time datetime="{}" data-local="{}">{}</time>',
        value.isoformat(timespec="seconds"),
        "exact" if exact else "relative",
        value.strftime("%Y-%m-%d %H:%M UTC"),
    )


@register.simple_tag
def copy(value: object, short: bool = False) -> SafeString:
    prefix, _, rest = str(value).partition("_")
    return format_html(
        '<button class="copy" type="button" data-copy="{0}" title="Copy {0}">'
        '<span class="truncate">{1}</span>{2}</button>',
        value,
        f"{prefix}_…{rest[-SHORT_ID_TAIL:]}" if short and rest else value,
        draw("copy"),
    )


@register.simple_tag
def secret(value: str) -> SafeString:
    return format_html(
        '<div class="secret"><code>{0}</code>'
        '<button class="button" type="button" data-copy="{0}">{1} Copy</button></div>',
        value,
        draw("copy"),
    )


@register.simple_tag(takes_context=True)
def tab(
    context: RequestContext, url: str, label: str, current: bool | None = None, count: int = 0
) -> SafeString:
    is_current = context.request.path == url if current is None else current
    return format_html(
        '<a href="{}"{}>{}{}</a>',
        url,
        SafeString(' aria-current="page"' if is_current else ""),
        label,
        format_html(' <span class="count">{}</span>', count) if count else "",
    )


@register.simple_tag(takes_context=True)
def filters(context: RequestContext, target: str) -> SafeString:
    return format_html(
        'data-filters autocomplete="off" hx-get="{}" hx-target="#{}" hx-replace-url="true" '
        'hx-trigger="input delay:150ms, submit" hx-sync="this:replace"',
        context.request.path,
        target,
    )


@register.inclusion_tag("components/pager.html", takes_context=True)
def pager(context: RequestContext, page: object) -> dict[str, Any]:
    return {"request": context.request, "page": page}


@register.inclusion_tag("components/post_button.html")
def post_button(
    url: str, label: str, style: str = "", icon: str = "", confirm: str = "", **fields: object
) -> dict[str, Any]:
    looks = {"label": label, "style": style, "icon": icon}
    return {"url": url, "confirm": confirm, "fields": fields, **looks}


@register.simple_block_tag
def menu(content: str, label: str = "More actions", style: str = "ghost") -> SafeString:
    if not content.strip():
        return SafeString()
    return format_html(
        '<details class="menu"><summary class="button icon-only {}" aria-label="{}">{}</summary>'
        '<div class="menu-items">{}</div></details>',
        style,
        label,
        draw("more"),
        content,
    )


@register.simple_block_tag
def notice(content: str, tone: str = "info") -> SafeString:
    return format_html(
        '<div class="notice {}" role="{}">{}<div class="grow">{}</div></div>',
        tone,
        "alert" if tone == "danger" else "note",
        draw(NOTICE_ICONS[tone]),
        content,
    )


@register.simple_block_tag
def empty_state(content: str, heading: str, icon: str = "inbox") -> SafeString:
    return format_html('<div class="empty">{}<h2>{}</h2>{}</div>', draw(icon), heading, content)


@register.simple_tag(takes_context=True)
def navigation(context: RequestContext) -> Navigation:
    return Navigation(context["actor"], context.request.path)


@register.inclusion_tag("components/sidebar.html", takes_context=True)
def sidebar(context: RequestContext, places: Navigation) -> dict[str, Any]:
    actor = context["actor"]
    return {
        "actor": actor,
        "user": context.request.user,
        "project": actor.project,
        "projects": Project.objects.filter(members__user=actor.id),
        "places": places,
    }
