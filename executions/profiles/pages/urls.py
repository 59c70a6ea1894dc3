from django.urls import include, path

from executions.profiles.pages import editing, reading

app_name = "profiles"

profile_pages = [
    path("edit", editing.edit_profile, name="edit"),
    path("history", reading.show_history, name="history"),
    path("diff", reading.show_diff, name="diff"),
    path("versions/<int:number>", reading.show_version, name="version"),
    path("versions/<int:number>/status", editing.change_status, name="status"),
    path("versions/<int:number>/try", editing.try_version, name="try"),
]

urlpatterns = [
    path("profiles", reading.list_profiles, name="list"),
    path("profiles/-/new", editing.edit_profile, name="new"),  # "new" is a valid key.
    path("profiles/<str:key>", reading.show_version, name="detail"),
    path("profiles/<str:key>/", include(profile_pages)),
]
