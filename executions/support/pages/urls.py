from django.urls import path

from executions.support.pages import bulk, customer, requests
from executions.support.repairs import REPAIRS

app_name = "support"
STEP = "executions/<str:execution_id>/steps/<int:number>"

urlpatterns = [
    path(f"{STEP}/request", requests.show_request, name="request"),
    path(f"{STEP}/request.json", requests.download_request, name="request_file"),
    path("executions/customer", customer.show_customer, name="customer"),
    path("executions/customer/export", customer.export_customer, name="export"),
    path("executions/customer/erase", customer.erase_customer, name="erase"),
    path("executions/bulk-retry", bulk.retry_executions, name="executions.retry"),
    *(
        path(name.replace(".", "/bulk-"), bulk.repair, {"name": name}, name=name)
        for name in REPAIRS
    ),
]
