from allauth.account.views import password_change
from django.http import HttpRequest, HttpResponse

from console.access.models import User
from console.errors import Forbidden


def change_password(request: HttpRequest) -> HttpResponse:
    # allauth would offer to set one, which would outlast the account at the identity provider.
    if isinstance(request.user, User) and not request.user.has_usable_password():
        raise Forbidden("You use single sign-on, so your identity provider keeps your password.")
    response: HttpResponse = password_change(request)
    return response
