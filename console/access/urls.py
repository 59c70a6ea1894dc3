"""The pages outside any project. Of allauth's routes only these exist: no sign-up, no email."""

from allauth.account import views as allauth_views
from django.apps import apps
from django.urls import URLPattern, URLResolver, include, path

from console.access.pages import projects
from console.access.pages.join import join
from console.access.pages.password import change_password

urlpatterns: list[URLPattern | URLResolver] = [
    path("", projects.home, name="home"),
    path("projects/new/", projects.create, name="new_project"),
    path("join/<str:token>", join, name="join"),
    path("accounts/login/", allauth_views.login, name="account_login"),
    path("accounts/logout/", allauth_views.logout, name="account_logout"),
    path("accounts/password/", change_password, name="account_change_password"),
]
if apps.is_installed("allauth.socialaccount"):
    urlpatterns.append(path("accounts/", include("console.access.sso.urls")))
