"""The pages outside any project. Of allauth's routes only these exist: no sign-up, no email."""

from allauth.account import views as allauth_views
from django.urls import path

from console.access.pages import projects
from console.access.pages.join import join

urlpatterns = [
    path("", projects.home, name="home"),
    path("projects/new/", projects.create, name="new_project"),
    path("join/<str:token>", join, name="join"),
    path("accounts/login/", allauth_views.login, name="account_login"),
    path("accounts/logout/", allauth_views.logout, name="account_logout"),
    path("accounts/password/", allauth_views.password_change, name="account_change_password"),
]
