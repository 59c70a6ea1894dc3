from typing import Any

from django import forms
from django.db.models import Q
from django.http import QueryDict
from pydantic.alias_generators import to_camel

from agents.diff.lines import with_lf
from agents.drafts.models import AgentDraft
from agents.labels.forms import AgentField, VersionField, as_choice, as_fields, leads_to_versions
from agents.resources.catalog import choices
from console.access.models import Project
from console.errors import Invalid
from console.pages.fields import Row, RowsField
from console.validation.schemas import parse_json_reply
from console.validation.shapes import Shape, parse
from console.validation.text import indented_json, storable
from executions.experiments.case_files.reading import MAX_MEGABYTES
from executions.experiments.models import (
    Case,
    ExperimentCheckType,
    ExperimentTools,
    TestSet,
    Variant,
)
from executions.experiments.shapes import (
    MAX_CHECKS,
    MAX_REPETITIONS,
    MAX_VARIANTS,
    ExperimentCheck,
    ExperimentVariantRequest,
)
from executions.models.content import as_text
from executions.pages.composing.variables import VariablesField


def _model_input(placeholder: str) -> forms.TextInput:
    looks = {"class": "mono", "list": "known-models", "autocomplete": "off"}
    return forms.TextInput(looks | {"placeholder": placeholder})


def _validated(shape: type[Shape], number: int, fields: dict[str, Any]) -> Row:
    try:
        return parse(shape, fields).model_dump()
    except Invalid as error:
        raise forms.ValidationError(f"Row {number}: {error.problems[0]['message']}") from None


def _json(text: str, lead: str) -> Any:
    try:
        return parse_json_reply(text)
    except ValueError as error:
        raise forms.ValidationError(f"{lead} isn't JSON. {error}.") from None


def editable(value: Any) -> str:
    return value if isinstance(value, str) else indented_json(value)


class ChecksField(RowsField):
    def __init__(self, **options: Any) -> None:
        columns = {
            "type": forms.ChoiceField(
                label="Check", choices=ExperimentCheckType.choices, initial="contains"
            ),
            "value": forms.CharField(
                label="Value", required=False, widget=forms.Textarea({"rows": 1})
            ),
        }
        super().__init__("check", columns, repeats=True, **options)

    def clean(self, value: list[Row]) -> list[Row]:
        if len(value) > MAX_CHECKS:
            raise forms.ValidationError(f"Keep to {MAX_CHECKS} checks.")
        checks = []
        for number, row in enumerate(super().clean(value), 1):
            if not (typed := row["value"].replace("\r\n", "\n")):
                continue
            if row["type"] == ExperimentCheckType.JSON_SCHEMA:
                typed = _json(typed, f"Row {number}: the schema")
            checks.append(_validated(ExperimentCheck, number, row | {"value": typed}))
        return checks


def check_rows(checks: list[Row]) -> list[Row]:
    return [check | {"value": editable(check["value"])} for check in checks]


class VariantVersionField(VersionField):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self.project, self.validators = project, []  # It takes a draft's id too.

    def fit_row(self, row: Row) -> None:
        self.offer_by_id(self.project, row.get("agent"), row.get("version"))
        agent_id = storable(str(row.get("agent")))
        drafts = AgentDraft.objects.filter(agent__project=self.project, agent=agent_id)
        offered = drafts.filter(Q(closed_at=None) | Q(id=storable(str(row.get("version")))))
        names = {each.id: f"The draft by {each.author_name}" for each in offered.order_by("-id")}
        self.widget.choices = list((dict(self.widget.choices) | names).items())


class VariantsField(RowsField):
    def __init__(self, project: Project, **options: Any) -> None:
        columns = {
            "agent": AgentField(project),
            "version": VariantVersionField(project),
            "model": forms.CharField(label="Model", required=False, widget=_model_input("Its own")),
        }
        leads_to_versions(columns["agent"], project)
        super().__init__("variant", columns, repeats=True, **options)

    def clean(self, value: list[Row]) -> list[Row]:
        if len(rows := super().clean(value)) > MAX_VARIANTS:
            raise forms.ValidationError(f"Keep to {MAX_VARIANTS} variants.")
        variants = []
        for number, row in enumerate(rows, 1):
            fields = {"agentId": row["agent"], "model": row["model"] or None}
            is_draft = row["version"].startswith("draft_")
            fields |= {"draftId": row["version"]} if is_draft else as_fields(row["version"])
            variants.append(_validated(ExperimentVariantRequest, number, fields))
        return variants


def variant_row(variant: Variant) -> Row:
    version = variant.draft_id or as_choice(variant.version, variant.label)
    return {"agent": variant.agent_id, "version": version, "model": variant.model}


class TestSetForm(forms.Form):
    name = forms.CharField(max_length=256)
    checks = ChecksField(label="Checks for every case", help_text="A case can add its own.")
    judge_model = forms.CharField(
        required=False,
        widget=_model_input("provider/model"),
        help_text="Needed only for checks that a model judges.",
    )

    def body(self) -> dict[str, Any]:
        fields = {to_camel(name): value for name, value in self.cleaned_data.items()}
        return fields | {"judgeModel": fields["judgeModel"] or None}


class ExperimentForm(TestSetForm):
    field_order = ["name", "test_set_id", "variants"]
    repetitions = forms.IntegerField(
        initial=1,
        required=False,
        min_value=1,
        max_value=MAX_REPETITIONS,
        help_text="Running each case more often shows which answers were luck.",
    )
    tools = forms.ChoiceField(choices=ExperimentTools.choices, required=False)

    def __init__(self, project: Project, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["variants"] = VariantsField(
            project, help_text=f"Up to {MAX_VARIANTS}. The first is the baseline for the others."
        )
        self.order_fields(self.field_order)

    def clean_repetitions(self) -> int:
        return self.cleaned_data["repetitions"] or 1

    def clean_tools(self) -> str:
        return self.cleaned_data["tools"] or ExperimentTools.RECORDED.value


class NewExperimentForm(ExperimentForm):
    def __init__(self, project: Project, *arguments: Any, **options: Any) -> None:
        super().__init__(project, *arguments, **options)
        self.fields["test_set_id"] = forms.TypedChoiceField(
            label="Test set",
            choices=[("", "None: add cases next"), *choices(project, TestSet.kind)],
            required=False,
            empty_value=None,
        )
        self.order_fields(self.field_order)


def _text(label: str) -> forms.CharField:
    return forms.CharField(
        label=label, required=False, strip=False, widget=forms.Textarea({"rows": 1})
    )


class HistoryField(RowsField):
    def __init__(self) -> None:
        roles = [("user", "User"), ("assistant", "Assistant")]
        columns = {"role": forms.ChoiceField(label="From", choices=roles), "text": _text("Text")}
        super().__init__("message", columns, repeats=True, help_text="What was said before.")

    def clean(self, value: list[Row]) -> list[Row]:
        rows = super().clean(value)
        return [row | {"text": with_lf(row["text"])} for row in rows if row["text"].strip()]


class ToolResultsField(RowsField):
    def __init__(self) -> None:
        columns = {
            "tool": forms.CharField(label="Tool", widget=forms.TextInput({"class": "mono"})),
            "arguments": _text("Arguments"),
            "result": _text("Result"),
        }
        super().__init__(
            "result",
            columns,
            repeats=True,
            label="Recorded results",
            help_text="These stand in for the tool. Arguments are JSON; empty fits any call.",
        )

    def clean(self, value: list[Row]) -> list[Row]:
        rows = super().clean(value)
        for number, row in enumerate(rows, 1):
            typed, row["result"] = row["arguments"].strip(), with_lf(row["result"])
            row["arguments"] = _json(typed, f"Row {number}: this") if typed else None
        return rows


def _result_row(recorded: Row) -> Row:
    arguments = as_text(recorded["arguments"]) if "arguments" in recorded else ""
    return recorded | {"arguments": arguments, "result": as_text(recorded["result"])}


class CaseForm(forms.Form):
    input = forms.CharField(
        widget=forms.Textarea({"rows": 3, "autofocus": True}), help_text="What the agent is sent."
    )
    checks = ChecksField(help_text="It passes if its execution completes and every check holds.")
    name = forms.CharField(required=False, max_length=256, label="Name (optional)")
    history = HistoryField()
    variables = VariablesField()
    tool_results = ToolResultsField()

    def __init__(self, data: QueryDict | None, case: Case | None) -> None:
        super().__init__(data, auto_id=f"case_{case.number}_%s" if case else "id_%s")
        if case:
            self.initial = vars(case) | {
                "input": editable(case.input),
                "checks": check_rows(case.checks),
                "tool_results": [_result_row(each) for each in case.tool_results],
            }
        if case and case.attachments:
            names = {each["id"]: each["name"] for each in case.attachments}
            self.initial["attachments"] = list(names)
            self.fields["attachments"] = forms.MultipleChoiceField(
                choices=list(names.items()), widget=forms.CheckboxSelectMultiple, required=False
            )
        self.is_json = case is not None and not isinstance(case.input, str)

    def clean_input(self) -> Any:
        text = with_lf(self.cleaned_data["input"])
        return _json(text, "This case's input was JSON, and now it") if self.is_json else text

    def has_hidden_errors(self) -> bool:
        return any(self[name].errors for name in ("history", "variables", "tool_results"))

    def body(self) -> dict[str, Any]:
        return {to_camel(name): value for name, value in self.cleaned_data.items()}


class TakeCaseForm(forms.Form):
    field_order = ["holder"]
    checks = ChecksField(help_text="What a good answer to this input would pass.")
    name = forms.CharField(required=False, max_length=256, label="Name (optional)")

    def __init__(self, holders: list[tuple[str, str]], *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["holder"] = forms.ChoiceField(
            label="Add it to", choices=holders, required=False
        )
        self.order_fields(self.field_order)


class ImportForm(forms.Form):
    file = forms.FileField(
        widget=forms.FileInput({"accept": ".csv,.tsv,.xlsx,.xls,.txt,.jsonl,.ndjson,.json"}),
        help_text=f"CSV, Excel or JSON Lines, up to {MAX_MEGABYTES} MB.",
    )
