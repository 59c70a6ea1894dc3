from django.urls import URLPattern, URLResolver, include, path

# Every view here is guarded by `console.access.guards.project_page`.
project_pages: list[URLPattern | URLResolver] = []

urlpatterns = [
    path("v1/", include("console.api.urls")),
    path("p/<str:project_id>/", include(project_pages)),
]
