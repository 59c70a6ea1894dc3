from django.urls import path

from console.access.pages import keys, members, projects

app_name = "access"
urlpatterns = [
    path("settings/", projects.settings, name="settings"),
    path("members/", members.index, name="members"),
    path("members/invite/", members.invite, name="invite"),
    path("members/<str:user_id>/role/", members.change_role, name="change_role"),
    path("members/<str:user_id>/remove/", members.remove, name="remove_member"),
    path(
        "invitations/<str:invitation_id>/revoke/",
        members.revoke_invitation,
        name="revoke_invitation",
    ),
    path("keys/", keys.index, name="keys"),
    path("keys/new/", keys.create, name="new_key"),
    path("keys/<str:key_id>/revoke/", keys.revoke, name="revoke_key"),
]
