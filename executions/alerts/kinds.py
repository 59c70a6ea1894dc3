"""Every kind of trouble. A new one is a function here, and a line in `KINDS`."""

from collections.abc import Iterator
from datetime import timedelta
from hashlib import sha256
from itertools import groupby

from django.db.models import Count, Q
from django.template.defaultfilters import pluralize
from django.utils import timezone

from agents.actions.sites import find_holder, page_of
from agents.labels.models import Rollout, RolloutStatus
from agents.labels.queries import LabelRequestQuery, find_requests
from agents.mcp.models import SignIn, ToolListing
from agents.resources.vaults.credentials import short_origin
from console.access.actor import Actor
from console.access.models import Project
from executions.alerts.failures import failing_subjects
from executions.alerts.finding import Finding, Kind, Ongoing, page
from executions.alerts.models import AlertType
from executions.callbacks.models import Callback
from executions.models import Confirmation, Status, Traffic
from executions.models.execution import DeliveryStatus
from executions.policy.rules import policy_of, spent_this_month
from executions.triggers.automations.queries import failing_in, last_failure

NEARLY_SPENT = 0.8
LONG_WAIT = timedelta(minutes=5)
STALLED = "stalled:"
NEWS_FOR = timedelta(days=1)  # How long an event that nobody has dealt with stays a trouble.


def stalled_work(project: Project) -> Iterator[Finding]:
    """Unattended work waits an hour for a server that is down, and only then counts as failed."""
    stalled = project.executions.filter(
        status=Status.RUNNING,
        traffic=Traffic.LIVE,
        wait__reason__in=["provider", "tool_server"],
        waiting_since__lt=timezone.now() - LONG_WAIT,
    )
    for cause, count in stalled.values_list("wait__message").annotate(Count("id")):
        yield Finding(
            STALLED + sha256(cause.encode()).hexdigest(),
            f"{count:,} execution{pluralize(count)} {pluralize(count, 'has,have')} been held up "
            f"for over five minutes. {cause}",
            f"Work is no longer held up by this: {cause}",
            page("executions:list", project, resultStatus="RUNNING", traffic="live"),
        )


def failing_work(project: Project, ongoing: Ongoing) -> Iterator[Finding]:
    subjects = {key: each for key, each in ongoing.items() if not key.startswith(STALLED)}
    yield from failing_subjects(project, subjects)
    yield from stalled_work(project)


def dwindling_budget(project: Project, ongoing: Ongoing) -> Iterator[Finding]:
    if (budget := policy_of(project.id).monthly_budget_usd) is None:
        return
    spent, path = float(spent_this_month(project.id)), page("overview:show", project)
    named = f"This month’s budget of ${budget:,.15g}"
    if spent >= budget:
        text = f"{named} is spent, so all new work is skipped."
        yield Finding("spent", text, "The budget allows new work again.", path)
    # Going on to be spent is no end of it.
    if spent >= NEARLY_SPENT * budget and (spent < budget or "nearly" in ongoing):
        text = f"{named} is over {NEARLY_SPENT:.0%} used: ${spent:,.2f} so far."
        yield Finding("nearly", text, f"Under {NEARLY_SPENT:.0%} of the budget is used.", path)


def recent_rollbacks(project: Project, ongoing: Ongoing) -> Iterator[Finding]:
    """Until somebody has done something about the label."""
    for rollout in Rollout.objects.filter(
        agent__project=project,
        status=RolloutStatus.ROLLED_BACK,
        ended_at__gte=timezone.now() - NEWS_FOR,
    ):
        agent, label, at = rollout.agent, rollout.label, rollout.ended_at
        moves = agent.label_moves.filter(label=label, moved_at__gt=at)
        if not (moves or agent.rollouts.filter(label=label, started_at__gt=at)):
            named = f"v{rollout.to_version} on {label} of “{agent}”"
            yield Finding(
                rollout.id,
                f"The rollout of {named} was rolled back. {rollout.ending_note}",
                f"The label has changed, or a day has passed, since the rollback of {named}.",
                rollout.get_absolute_url(),
            )


def waiting_approvals(project: Project, ongoing: Ongoing) -> Iterator[Finding]:
    for asked in find_requests(project, LabelRequestQuery()).order_by("id"):
        move = f"The request to move {asked.label} of “{asked.agent}” to v{asked.to_version}"
        path = page("labels:request", project, asked.id)
        yield Finding(asked.id, f"{move} waits for an owner.", f"{move} is closed.", path)


def waiting_confirmations(project: Project, ongoing: Ongoing) -> Iterator[Finding]:
    waiting = Confirmation.objects.filter(
        project=project,
        result=Confirmation.Result.PENDING,
        session__traffic=Traffic.LIVE,
        created_at__lt=timezone.now() - LONG_WAIT,
    )
    by_agent = waiting.values_list("session__agent", "session__agent__name").annotate(Count("id"))
    for agent_id, name, count in by_agent:
        yield Finding(
            agent_id,
            f"“{name}” has waited over five minutes for somebody to confirm "
            f"{count:,} tool call{pluralize(count)}.",
            f"“{name}” no longer waits for a confirmation.",
            page("sessions:waiting", project),
        )


def abandoned_callbacks(project: Project, ongoing: Ongoing) -> Iterator[Finding]:
    lost = Callback.objects.filter(
        status=DeliveryStatus.FAILED,
        deliveries__at__gte=timezone.now() - NEWS_FOR,
        kept_with__project=project,
        kept_with__traffic=Traffic.LIVE,
        kept_with__redacted_at=None,
    )
    by_service = lost.values_list("kept_with__source_service").annotate(Count("id", distinct=True))
    for service, count in by_service:
        of_runs = (
            not lost.filter(kept_with__source_service=service).exclude(execution=None).exists()
        )
        filters = {"sourceService": service} | ({} if of_runs else {"deliveryStatus": "FAILED"})
        yield Finding(
            service,
            f"{count:,} callback{pluralize(count)} for “{service}” {pluralize(count, 'was,were')} "
            "given up in the last day.",
            f"No callback for “{service}” is newly given up.",
            page("runs:list" if of_runs else "executions:list", project, **filters),
        )


def failing_automations(project: Project, ongoing: Ongoing) -> Iterator[Finding]:
    for automation in failing_in(project):
        tick = last_failure(automation)
        cause = tick.error["message"] if tick and tick.error else ""
        yield Finding(
            automation.id,
            f"The automation “{automation}” keeps failing. {cause}",
            f"The automation “{automation}” is no longer failing.",
            automation.get_absolute_url(),
        )


def changed_tools(project: Project, ongoing: Ongoing) -> Iterator[Finding]:
    """One for each URL, however many agents use it. What the server wrote stays out of it."""
    listings = ToolListing.objects.filter(agent__project=project, agent__archived_at=None)
    listings = listings.exclude(changed_at=None).select_related("agent").defer("known", "changed")
    for url, group in groupby(listings.order_by("url", "id"), lambda listing: listing.url):
        first, *others = group
        more = len({each.agent_id for each in others} - {first.agent_id})
        whose = f"“{first.agent}”" + f" and {more:,} other agent{pluralize(more)}" * bool(more)
        yield Finding(
            sha256(url.encode()).hexdigest(),
            f"The MCP server “{first.server}” of {whose} changed a tool’s description or schema.",
            f"What the MCP server “{first.server}” changed in its tools is reviewed.",
            page("agents:servers", project, first.agent_id),
        )


def lapsed_sign_ins(project: Project, ongoing: Ongoing) -> Iterator[Finding]:
    lapsed = ~Q(trouble="") | Q(ends_at__lte=timezone.now())
    for sign_in in SignIn.objects.filter(lapsed, project=project).order_by("id"):
        holder = find_holder(Actor.system(project), sign_in.holder)
        if not holder.archived_at:
            named = f"The MCP server “{sign_in.server or short_origin(sign_in.url)}” of “{holder}”"
            ending = f"{named} no longer needs a sign-in."
            yield Finding(sign_in.id, f"{named} needs a new sign-in.", ending, page_of(holder))


def troubled_tools(project: Project, ongoing: Ongoing) -> Iterator[Finding]:
    yield from changed_tools(project, ongoing)
    yield from lapsed_sign_ins(project, ongoing)


KINDS = [
    Kind(AlertType.FAILURES, failing_work, calm=timedelta(minutes=10)),
    Kind(AlertType.BUDGET, dwindling_budget),
    Kind(AlertType.ROLLOUT, recent_rollbacks),
    Kind(AlertType.APPROVAL, waiting_approvals),
    Kind(AlertType.WAITING, waiting_confirmations, calm=timedelta(minutes=10)),
    Kind(AlertType.CALLBACKS, abandoned_callbacks, calm=timedelta(minutes=10)),
    Kind(AlertType.AUTOMATION, failing_automations, calm=timedelta(minutes=10)),
    Kind(AlertType.TOOLS, troubled_tools),
]
