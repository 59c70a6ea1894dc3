from django.urls import include, path

from executions.experiments.actions import drafts, running
from executions.experiments.pages import controls, detail, drafting, listing

app_name = "experiments"

BUTTONS = [running.start, running.cancel, running.rerun, running.redact, drafts.copy]

experiment_pages = [
    path("edit", drafting.edit_experiment, name="edit"),
    path("delete", controls.delete_experiment, name="delete"),
    path("import", drafting.import_cases, name="import"),
    path("export", detail.export_results, name="export"),
    path("cases/new", drafting.write_case, name="new_case"),
    path("cases/<str:case_id>", detail.show_case, name="case"),
    path("cases/<str:case_id>/edit", drafting.write_case, name="edit_case"),
    path("cases/<str:case_id>/remove", controls.remove_case, name="remove_case"),
    *(
        path(each.__name__, controls.press, {"action": each}, name=each.__name__)
        for each in BUTTONS
    ),
]

urlpatterns = [
    path("experiments", listing.list_experiments, name="list"),
    path("experiments/new", drafting.new_experiment, name="new"),
    path("experiments/between", detail.show_between, name="between"),
    path("experiments/<str:experiment_id>", detail.show_experiment, name="detail"),
    path("experiments/<str:experiment_id>/", include(experiment_pages)),
    path("executions/<str:execution_id>/cases/new", drafting.take_case, name="add_case"),
]
