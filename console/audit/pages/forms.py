from datetime import UTC, date, datetime, time

from django import forms

from console.audit.queries import AuditQuery


class DateInput(forms.DateInput):
    input_type = "date"


class FilterForm(forms.Form):
    actor = forms.CharField(label="Who", required=False)
    action = forms.CharField(required=False, widget=forms.TextInput({"list": "actions"}))
    target = forms.CharField(required=False)
    since = forms.DateField(label="From (UTC)", required=False, widget=DateInput)
    until = forms.DateField(label="To (UTC)", required=False, widget=DateInput)
    cursor = forms.CharField(required=False)

    def query(self) -> AuditQuery:
        """Both days are included."""
        filters = self.cleaned_data
        days = {"since": _at(filters["since"], time.min), "until": _at(filters["until"], time.max)}
        return AuditQuery(**filters | days)


def _at(day: date | None, moment: time) -> datetime | None:
    return datetime.combine(day, moment, UTC) if day else None
