from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from agents.mcp.sign_ins import sign_ins_of
from agents.resources.pages.screens import common_urls, edit_page, edited, form_page, render_detail
from agents.resources.queries import get_resource
from agents.resources.vaults import actions
from agents.resources.vaults.credentials import Credential
from agents.resources.vaults.models import Vault
from agents.resources.vaults.shapes import CredentialInput, VaultCreateRequest
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.errors import NotFound
from console.pages.fields import HeadersField, secret_input, typed_headers
from console.pages.forms import posted
from console.validation.shapes import parse


class VaultForm(forms.Form):
    name = forms.CharField(max_length=256)


class CredentialForm(forms.Form):
    origin = forms.CharField(
        widget=forms.URLInput({"placeholder": "https://api.example.com"}),
        help_text="The only scheme, host and port that it is ever sent to.",
    )

    def __init__(self, data: QueryDict | None, type: str, sealed: Credential | None) -> None:
        super().__init__(data, initial={"origin": sealed and sealed.origin})
        self.fields["origin"].disabled = sealed is not None
        if type == "login":
            self.fields["username"] = forms.CharField(widget=secret_input())
            self.fields["username"].widget.input_type = "text"
            self.fields["password"] = forms.CharField(strip=False, widget=secret_input())
        else:
            self.fields["headers"] = HeadersField(sealed.header_keys if sealed else ())

    def credential(self) -> CredentialInput:
        data = dict(self.cleaned_data)
        origin = {"origin": data.pop("origin")}
        if "headers" in data:
            return parse(CredentialInput, origin | {"headers": typed_headers(data["headers"])})
        return parse(CredentialInput, origin | {"login": data})

    def kept_headers(self) -> list[str]:
        return [name for name, value in self.cleaned_data.get("headers", {}).items() if not value]


@project_page(Permission.EDIT)
def edit(request: HttpRequest, actor: Actor, id: str = "") -> HttpResponse:
    vault = edited(Vault, actor, id)
    form = VaultForm(posted(request), initial={"name": vault.name})
    return edit_page(request, actor, vault, form, VaultCreateRequest, actions)


@project_page(Permission.READ_RESOURCES)
def detail(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    vault = get_resource(Vault, actor.project, id)
    return render_detail(request, actor, vault, sign_ins=sign_ins_of(vault.id))


@project_page(Permission.EDIT)
def seal(request: HttpRequest, actor: Actor, id: str, type: str) -> HttpResponse:
    """Adds a credential, or with `?origin=` rotates it."""
    vault = edited(Vault, actor, id)
    origin = request.GET.get("origin")
    form = CredentialForm(posted(request), type, _find(vault, type, origin) if origin else None)

    def write() -> Vault:
        if origin:
            return actions.rotate_credential(
                actor=actor, id=id, write=form.credential(), keep=form.kept_headers()
            )
        return actions.add_credential(actor=actor, id=id, write=form.credential())

    heading = f"{'Rotate' if origin else 'Add'} {type}"
    return form_page(request, actor, vault, form, write, heading=heading)


@require_POST
@project_page(Permission.EDIT)
def remove(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    vault = get_resource(Vault, actor.project, id)
    found = _find(vault, request.POST.get("type"), request.POST.get("origin"))
    actions.remove_credential(actor=actor, id=id, type=found.type, origin=found.origin)
    messages.success(request, f"Removed the {found.type} for {found.origin}.")
    return redirect(vault)


def _find(vault: Vault, type: str | None, origin: str | None) -> Credential:
    for credential in vault.credentials:
        if (credential.type, credential.origin) == (type, origin):
            return credential
    raise NotFound("vault.credential_not_found", "This vault has no such credential.")


app_name = "vaults"
urlpatterns = [
    path("<str:id>/headers", seal, {"type": "headers"}, name="headers"),
    path("<str:id>/login", seal, {"type": "login"}, name="login"),
    path("<str:id>/remove", remove, name="remove"),
    *common_urls(Vault, new=edit, detail=detail, edit=edit),
]
