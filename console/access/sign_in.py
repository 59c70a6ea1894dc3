"""How django-allauth is fitted to Greenroom: by invitation only, and every attempt audited."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from console.access.guards import client_address
from console.access.models import User
from console.audit.log import record_sign_in


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "The email address or the password is wrong.",
        "too_many_login_attempts": "Too many failed attempts. Try again in five minutes.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_client_ip(self, request: HttpRequest) -> str:
        return client_address(request) or "unknown"

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return "/"

    def pre_authenticate(self, request: HttpRequest, **credentials: Any) -> None:
        try:
            super().pre_authenticate(request, **credentials)
        except ValidationError:
            self._record("sign_in.rate_limited", credentials["email"])
            raise

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        self._record("sign_in.refused", credentials["email"])

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        self._record("sign_in.accepted", user.email)

    @transaction.atomic
    def set_password(self, user: User, password: str) -> None:
        super().set_password(user, password)
        self._record("sign_in.password_changed", user.email)

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        # Keyed, since the "address" may be a password. Without the host, so that all share a limit.
        return salted_hmac("sign-in", credentials["email"], algorithm="sha256").hexdigest()

    def _record(self, action: str, email: str) -> None:
        user = User.objects.filter(email=email).first()
        record_sign_in(action, user=user, address=client_address(self.request))
