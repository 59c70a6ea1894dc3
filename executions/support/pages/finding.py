"""What the search box finds of customers, and of words that were said."""

from collections.abc import Iterator

from django.db.models import F, Func, IntegerField
from django.urls import reverse

from console.access.actor import Actor
from console.access.roles import Permission
from console.db.words import folded, terms_of, texts_in
from console.pages.search import Hit
from executions.models import Content, Execution, Traffic, search
from executions.models.queries import ExecutionFilter, find_executions
from executions.models.readings import log_work
from executions.pages import openings
from executions.pages.causes import explain
from executions.pages.tags import customer_url, status_label
from executions.support.queries import Customer

CUSTOMERS, EXECUTIONS = 5, 15
MAX_QUOTED_BYTES = 100_000  # A longer text is shown by its first words.
BEFORE, AFTER = 40, 90
HEADINGS = {Traffic.LIVE: "What was said", Traffic.TRIAL: "In trials and experiments"}


def find_customers_and_words(actor: Actor, text: str) -> Iterator[Hit]:
    found, is_cut = _executions(actor, text) if actor.may(Permission.HANDLE_WORK) else ([], False)
    users = [text] if Customer(actor.project, text).exists() else []
    users += [each.user for each in found if each.user and folded(text) in folded(each.user)]
    for user in list(dict.fromkeys(users))[:CUSTOMERS]:
        url = customer_url(actor.project.id, user)
        yield Hit("Customer", "", user, url, "Conversations, executions, feedback and memory")
    said = _passages(found, text)
    log_work(actor, [each for each in found if each.id in said])
    said |= openings.of_executions(actor, [each for each in found if each.id not in said])
    for execution in found:
        failure = execution.error_code and explain(execution.error_code).title
        facts = [
            failure or status_label(execution.status),
            execution.user,
            execution.agent.name if execution.agent else execution.profile_key,
            f"{execution.created_at:%Y-%m-%d %H:%M} UTC",
        ]
        alike = {"q": text, "traffic": execution.traffic}
        yield Hit(
            HEADINGS[Traffic(execution.traffic)],
            execution.id,
            said.get(execution.id) or "No text",
            reverse("executions:detail", args=[actor.project.id, execution.id]),
            " · ".join(filter(None, facts)),
            reverse("executions:list", args=[actor.project.id], query=alike) if is_cut else "",
        )


def _executions(actor: Actor, text: str) -> tuple[list[Execution], bool]:
    """The newest, and whether there are more.

    Live work comes first, since experiments repeat a customer's words later, and many times.
    """
    found = _newest(actor, text, None)
    live = [each for each in found if each.traffic == Traffic.LIVE]
    trials = [each for each in found if each.traffic == Traffic.TRIAL]
    if (is_cut := len(found) > EXECUTIONS) and trials:
        live = _newest(actor, text, Traffic.LIVE)
    return [*live, *trials][:EXECUTIONS], is_cut


def _newest(actor: Actor, text: str, traffic: Traffic | None) -> list[Execution]:
    """One that the text names is another finder's."""
    executions = find_executions(actor, ExecutionFilter(traffic=traffic))
    ids = [id for id in search.newest_ids(actor, executions, text, EXECUTIONS + 1) if id != text]
    return list(executions.filter(id__in=ids).select_related("agent").order_by("-id"))


def _passages(executions: list[Execution], text: str) -> dict[str, str]:
    """By id, where its input or else its output has the longest of the words."""
    word = max((term.removesuffix(":*") for term in terms_of(text)), key=len, default="")
    size = Func(F("value"), function="octet_length", output_field=IntegerField())
    rows = Content.objects.filter(execution__in=executions, kind__in=["input", "output"])
    short = rows.alias(size=size).filter(size__lte=MAX_QUOTED_BYTES).order_by("-id")
    found = {}
    for id, value in short.values_list("execution", "value"):
        whole = " ".join(" ".join(texts_in(value)).split())
        if (place := (plain := folded(whole)).find(word)) >= 0:
            place = place * len(whole) // max(len(plain), 1)  # Folding changes some lengths.
            start, end = whole.rfind(" ", 0, max(place - BEFORE, 0)) + 1, place + AFTER
            start = max(start, place - 2 * BEFORE)
            found[id] = "…" * (start > 0) + whole[start:end] + "…" * (end < len(whole))
    return found
