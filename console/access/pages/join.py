"""The page behind an invitation's link."""

from allauth.account.adapter import get_adapter
from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from console.access.actions.invitations import (
    accept_invitation,
    become_first_owner,
    find_invitation,
    needs_single_sign_on,
)
from console.access.guards import client_address
from console.access.models import Invitation, Project, User
from console.access.pages.forms import FirstOwnerForm, NewAccountForm
from console.pages.forms import posted, refusals_on

# Errors are rendered with status 200 here: Django logs the path of a 4xx, and this one is a secret.


@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = find_invitation(token)
    if invitation.project is None:
        return _as_first_owner(request, token)
    return _as_member(request, token, invitation)


def _as_first_owner(request: HttpRequest, token: str) -> HttpResponse:
    form = FirstOwnerForm(posted(request), has_projects=Project.objects.exists())
    if form.is_valid():
        with refusals_on(form, aliases={"name": "project_name"}):
            address = client_address(request)
            user = become_first_owner(token=token, address=address, **form.cleaned_data)
            get_adapter().login(request, user)
            return redirect("home")
    return render(request, "access/first_owner.html", {"form": form})


def _as_member(request: HttpRequest, token: str, invitation: Invitation) -> HttpResponse:
    user = request.user if isinstance(request.user, User) else None
    form = (forms.Form if user else NewAccountForm)(posted(request))
    if form.is_valid():
        with refusals_on(form):
            address = client_address(request)
            member = accept_invitation(token=token, user=user, address=address, **form.cleaned_data)
            if user is None:
                get_adapter().login(request, member.user)
            return redirect("project", member.project_id)
    has_account = User.objects.filter(email=invitation.email).exists()
    context = {"form": form, "invitation": invitation, "has_account": has_account}
    context["needs_sso"] = needs_single_sign_on(invitation)
    return render(request, "access/join.html", context)
