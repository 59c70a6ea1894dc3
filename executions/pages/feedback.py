"""Thumbs, and the comment that may go with one."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.forms import posted, refusals_on
from console.pages.rendering import is_htmx, render_page
from console.validation.shapes import parse
from executions.actions.feedback import MAX_COMMENT, FeedbackRequest, rate, withdraw_rating
from executions.models import Rating
from executions.models.queries import get_execution


@project_page(Permission.HANDLE_WORK)
@require_POST
def press_thumb(request: HttpRequest, actor: Actor, execution_id: str) -> HttpResponse:
    """One that is pressed already sends no rating."""
    if rating := request.POST.get("rating"):
        write = parse(FeedbackRequest, {"rating": rating})
        rate(actor=actor, execution_id=execution_id, write=write)
    else:
        withdraw_rating(actor=actor, execution_id=execution_id)
    context = {"execution": get_execution(actor, execution_id)}
    response = render_page(request, "executions/feedback.html#thumbs", context)
    response["HX-Trigger"] = "rated"
    return response


class FeedbackForm(forms.Form):
    rating = forms.ChoiceField(
        label="The answer was",
        choices=[(Rating.UP, "Good"), (Rating.DOWN, "Bad")],
        widget=forms.RadioSelect,
    )
    comment = forms.CharField(
        required=False,
        max_length=MAX_COMMENT,
        widget=forms.Textarea({"rows": 4, "autofocus": True}),
        help_text="It is content: auditors don't see it, and it is redacted with the answer.",
    )


@project_page(Permission.HANDLE_WORK)
def give_feedback(request: HttpRequest, actor: Actor, execution_id: str) -> HttpResponse:
    execution = get_execution(actor, execution_id)
    mine = execution.feedback.filter(author_id=actor.id).values("rating", "comment").first()
    form = FeedbackForm(posted(request), initial=dict(mine or {}))
    if execution.redacted_at:
        del form.fields["comment"]
    if form.is_valid():
        with refusals_on(form):
            write = parse(FeedbackRequest, form.cleaned_data)
            rate(actor=actor, execution_id=execution_id, write=write)
            if is_htmx(request):  # The dialog may have been opened in a conversation.
                return HttpResponseClientRefresh()
            return redirect("executions:detail", actor.project.id, execution_id)
    return render_page(request, "executions/give_feedback.html", {"form": form})
