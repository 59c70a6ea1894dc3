"""One customer's page. An auditor sees its facts."""

from django.contrib import messages
from django.db.models import F, QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect

from agents.resources.memory.models import MemoryFile
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.audit.readings import log_reading
from console.errors import NotFound
from console.pages.rendering import render_page
from executions.models.queries import ExecutionFilter, find_executions
from executions.models.readings import log_work
from executions.pages import listing
from executions.sessions.pages import listing as session_listing
from executions.sessions.queries import SessionQuery, find_sessions
from executions.support.erasing import erase
from executions.support.export import export
from executions.support.queries import Customer

SHOWN = 10
SHOWN_FILES = 50


def _customer(request: HttpRequest, actor: Actor) -> Customer:
    user = request.GET.get("user", "")
    if not user or not (customer := Customer(actor.project, user)).exists():
        raise NotFound("user.not_found", "Nothing is held of a customer with this id.")
    return customer


@project_page(Permission.SEE_WORK)
def show_customer(request: HttpRequest, actor: Actor) -> HttpResponse:
    customer = _customer(request, actor)
    sessions = find_sessions(actor, SessionQuery(user=customer.user)).filter(tree=F("id"))
    sessions = session_listing.for_rows(sessions).order_by("-id")
    executions = listing.for_rows(find_executions(actor, ExecutionFilter(user=customer.user)))
    feedback = customer.feedback.select_related("execution").order_by("-execution", "-id")
    rated = list(feedback.defer("execution__setup", "execution__definition")[:SHOWN])
    log_work(actor, [each.execution for each in rated if each.comment])
    memory = _listed(customer.memory) if actor.may(Permission.READ_MEMORY) else []
    log_reading(actor, memory)  # Their paths may be telling.
    context = {
        "user_id": customer.user,
        "counts": customer.counts(),
        "sessions": session_listing.rows_of(actor, list(sessions[:SHOWN])),
        "executions": listing.rows_of(actor, list(executions.order_by("-id")[:SHOWN])),
        "feedback": rated,
        "memory": memory,
    }
    return render_page(request, "support/customer.html", context)


def _listed(files: QuerySet[MemoryFile]) -> list[MemoryFile]:
    return list(files.defer("text").select_related("store").order_by("-updated_at")[:SHOWN_FILES])


@project_page(Permission.HANDLE_USERS)
def export_customer(request: HttpRequest, actor: Actor) -> FileResponse:
    return export(actor=actor, user=_customer(request, actor).user)


@project_page(Permission.HANDLE_USERS)
def erase_customer(request: HttpRequest, actor: Actor) -> HttpResponse:
    customer = _customer(request, actor)
    if request.method == "POST":
        done = erase(actor=actor, user=customer.user)
        later = "The customer is being erased. A worker finishes that within minutes."
        messages.success(request, "The customer is erased." if done.is_finished else later)
        return redirect("executions:list", actor.project.id)
    context = {
        "user_id": customer.user,
        "counts": customer.counts(),
        "under_way": customer.executions.filter(finished_at=None).count(),
        "shared": _listed(customer.shared_memory),
    }
    return render_page(request, "support/erase.html", context)
