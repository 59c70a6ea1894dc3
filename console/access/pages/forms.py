from typing import Any

from allauth.account import forms as allauth_forms
from django import forms
from django.conf import settings
from django.utils.html import format_html

from console.access.models import MEMBER_ROLE_CHOICES
from console.access.roles import Role

PASSWORD_ADVICE = "At least 10 characters, and not a common one."
ROLE_SUMMARIES = {
    Role.OWNER: "Everything, including members, keys and providers",
    Role.EDITOR: "Changes agents and resources, starts and handles work",
    Role.SUPPORT: "Reads agents, inspects and handles work",
    Role.AUDITOR: "Reads history and the audit log, but no content",
    Role.SERVICE: "Starts work, and sees only its own",
}


def role_field(choices: list[tuple[str, Any]], initial: Role | None = None) -> forms.Field:
    described = '<span>{}<span class="sub">{}</span></span>'
    return forms.TypedChoiceField(
        choices=[
            (value, format_html(described, label, ROLE_SUMMARIES[Role(value)]))
            for value, label in choices
        ],
        coerce=Role,
        initial=initial,
        widget=forms.RadioSelect,
    )


class SignInForm(allauth_forms.LoginForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["login"].widget.attrs |= {"placeholder": False, "autofocus": True}
        self.fields["password"].widget.attrs["placeholder"] = False


class ChangePasswordForm(allauth_forms.ChangePasswordForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = PASSWORD_ADVICE
        for field in self.fields.values():
            field.label = field.label.capitalize()
            field.widget.attrs["placeholder"] = False


class NewAccountForm(forms.Form):
    password = forms.CharField(
        label="Choose a password",
        help_text=PASSWORD_ADVICE,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class FirstOwnerForm(NewAccountForm):
    email = forms.EmailField(widget=forms.EmailInput({"autocomplete": "email", "autofocus": True}))
    project_name = forms.CharField(help_text="A project holds a team's agents, keys and members.")

    field_order = ["email", "password", "project_name"]

    def __init__(self, data: Any, *, has_projects: bool) -> None:
        super().__init__(data)
        if has_projects:
            name = self.fields["project_name"]
            name.required = False
            name.help_text = "Optional. You will also own the projects that exist already."


class ProjectForm(forms.Form):
    name = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))


class RoleForm(forms.Form):
    role = role_field(MEMBER_ROLE_CHOICES)


class InvitationForm(forms.Form):
    email = forms.EmailField(help_text="No email is sent. You get a link to pass on.")
    role = role_field(MEMBER_ROLE_CHOICES, initial=Role.EDITOR)


class KeyForm(forms.Form):
    service = forms.CharField(
        label="Source service",
        help_text="The program that will use it. Its work bears this name.",
        widget=forms.TextInput({"placeholder": "billing-backend", "autocomplete": "off"}),
    )
    role = role_field(Role.choices, initial=Role.SERVICE)
    rate_limit = forms.IntegerField(
        label="Requests a minute",
        required=False,
        help_text=f"Left empty, the server's limit holds: {settings.RATE_LIMIT:,}.",
    )
