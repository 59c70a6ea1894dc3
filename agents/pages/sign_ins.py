"""Connect: signing in to an MCP server by OAuth, for an agent, a tool server or a vault."""

from functools import partial
from typing import Any
from urllib.parse import parse_qs, urlsplit

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_POST

from agents.actions import sign_ins as actions
from agents.actions.sites import Site, find_holder, find_site, page_of, site_of
from agents.mcp.shapes import McpOAuthRequest
from agents.pages.servers import KEPT, UnechoedTextarea
from agents.resources.vaults.models import Vault
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.errors import GreenroomError
from console.outbound.mcp.types import Registration, Return
from console.pages.fields import secret_input
from console.pages.forms import posted, refusals_on
from console.pages.rendering import render_page
from console.validation.shapes import parse

# Each authorization server gets a path of its own, so that none can pass for another.
CALLBACK = "/oauth/{issuer_hash}/callback"
METADATA = "/oauth/client-metadata.json"
CODE = {"class": "mono", "spellcheck": "false", "autocomplete": "off"}


class ConnectForm(forms.Form):
    url = forms.CharField(
        label="The MCP server's URL",
        widget=forms.URLInput(CODE | {"placeholder": "https://example.com/mcp"}),
        help_text="Exactly as agents have it. No other URL gets the tokens.",
    )
    client_id = forms.CharField(label="Client ID", required=False, widget=forms.TextInput(CODE))
    client_secret = forms.CharField(
        required=False,
        widget=secret_input(),
        help_text="Sealed, and never shown again. Left empty, the same client keeps its own.",
    )
    private_key = forms.CharField(
        label="Or its private key",
        required=False,
        widget=UnechoedTextarea(KEPT | {"rows": "2", "placeholder": "PEM"}),
    )
    alone = forms.BooleanField(
        label="Sign in as this client, with no person (client credentials)", required=False
    )
    scope = forms.CharField(
        label="Scopes",
        required=False,
        widget=forms.TextInput(CODE),
        help_text="Separated by spaces. Left empty, those that the server suggests.",
    )
    registration = forms.ChoiceField(
        label="Without a client ID",
        required=False,
        choices=[
            ("auto", "Let the authorization server decide"),
            ("dynamic", "Register there: it can't reach this console"),
            ("metadata_document", "Use this console's metadata document: I trust the server"),
        ],
    )

    def write(self) -> McpOAuthRequest:
        data = self.cleaned_data
        fields = {
            "clientId": data["client_id"],
            "clientSecret": data["client_secret"],
            "privateKey": data["private_key"],
            "scope": data["scope"],
            "grant": "client_credentials" if data["alone"] else "authorization_code",
        }
        return parse(McpOAuthRequest, {name: value for name, value in fields.items() if value})

    def options(self) -> list[forms.BoundField]:
        return [field for field in self if field.name != "url"]


@project_page(Permission.EDIT)
@sensitive_post_parameters()
def connect(request: HttpRequest, actor: Actor, holder_id: str) -> HttpResponse:
    holder, url = find_holder(actor, holder_id), request.GET.get("url", "")
    is_asked = isinstance(holder, Vault) and not url
    known = None if is_asked else site_of(holder, request.GET.get("server", ""), url)
    form = _form(request, known)
    context: dict[str, Any] = {"form": form, "site": known, "holder": holder}
    if form.is_valid():
        with refusals_on(form):
            site, write = known or site_of(holder, url=form.cleaned_data["url"]), form.write()
            if write.grant == "client_credentials":
                actions.set_client(actor=actor, site=site, write=write)
                messages.success(request, "Connected.")
                return redirect(page_of(holder))
            back = _way_back(request, form)
            link = actions.start_sign_in(actor=actor, site=site, write=write, back=back)
            asked = parse_qs(link.url.rpartition("?")[2])
            context |= {
                "site": site,
                "link": link.url,
                "host": urlsplit(link.url).netloc,
                "scopes": asked.get("scope", [""])[0].split(),
                "redirect_uri": asked["redirect_uri"][0],
            }
    return render_page(request, "agents/connect.html", context)


def _form(request: HttpRequest, site: Site | None) -> ConnectForm:
    initial = {}
    if sign_in := site and site.sign_in():
        alone = sign_in.grant == "client_credentials"
        initial = {"client_id": sign_in.client_id, "scope": sign_in.scope, "alone": alone}
        if alone and sign_in.wanted_scope:  # No consent page follows, so they are shown here.
            initial["scope"] = " ".join(sign_in.needed_scopes)
    form = ConnectForm(posted(request), initial=initial)
    if site:
        del form.fields["url"]
    if not _metadata_url():
        del form.fields["registration"]
    return form


def _way_back(request: HttpRequest, form: ConnectForm) -> Return:
    origin = settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"
    registration: Registration = form.cleaned_data.get("registration") or "auto"
    return Return(origin + CALLBACK, _metadata_url(), registration)


def _metadata_url() -> str:
    return settings.PUBLIC_URL + METADATA if settings.PUBLIC_URL.startswith("https:") else ""


@project_page(Permission.EDIT)
@require_POST
def disconnect(request: HttpRequest, actor: Actor, holder_id: str) -> HttpResponse:
    site = find_site(actor, holder_id, request.GET.get("server", ""), request.GET.get("url", ""))
    actions.disconnect(actor=actor, site=site)
    messages.success(request, "Disconnected, and its tokens are wiped.")
    return redirect(page_of(site.holder))


@require_GET
@login_required
def callback(request: HttpRequest, issuer_hash: str) -> HttpResponseBase:
    attempt = actions.claim_attempt(str(request.user.pk), request.GET.get("state", ""))
    finish = project_page(Permission.EDIT)(partial(_finish, attempt))
    return finish(request, attempt.project_id)


def _finish(attempt: actions.Attempt, request: HttpRequest, actor: Actor) -> HttpResponse:
    try:
        address = request.build_absolute_uri()
        actions.finish_sign_in(actor=actor, attempt=attempt, callback_url=address)
        messages.success(request, "Connected.")
    except GreenroomError as error:
        messages.error(request, f"Not connected. {error.message}")
    return redirect(page_of(find_holder(actor, attempt.holder_id)))


@require_GET
def client_metadata(request: HttpRequest) -> JsonResponse:
    """For authorization servers that take a URL as a client's id. It is public."""
    if not _metadata_url():
        raise Http404
    document = {
        "client_id": _metadata_url(),
        "client_name": "Greenroom",
        "client_uri": settings.PUBLIC_URL,
        "redirect_uris": [settings.PUBLIC_URL + CALLBACK.format(issuer_hash="cimd")],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    }
    return JsonResponse(document)


# Outside any project, since an authorization server knows one address to come back to.
urlpatterns = [
    path(METADATA[1:], client_metadata),
    path(CALLBACK[1:].format(issuer_hash="<slug:issuer_hash>"), callback),
]
