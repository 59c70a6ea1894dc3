from django.urls import path, re_path

from console.access.sso import pages

urlpatterns = [
    path("sso/", pages.start, name="sso_start"),
    path("sso/connect/", pages.connect, name="sso_connect"),
    # allauth looks the redirect URI up by this name and argument.
    re_path(r"^(?P<provider_id>sso)/callback/$", pages.callback, name="openid_connect_callback"),
]
