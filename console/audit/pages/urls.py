from django.urls import path

from console.audit.models import SIGN_INS
from console.audit.pages import views

app_name = "audit"
urlpatterns = [
    path("audit/", views.log, name="log"),
    path("audit/sign-ins/", views.log, {"chain_id": SIGN_INS}, name="sign_ins"),
    path("audit/chain/", views.check_chain, name="chain"),
    path("audit/export.<str:extension>", views.export, name="export"),
    path("audit/targets/<path:target_id>/", views.open_target, name="target"),
    path("admin/", views.open_admin, name="admin"),
]
