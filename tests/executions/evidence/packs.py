"""Packs, through the API and the command."""

import io
import json
import warnings
from datetime import timedelta
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.management import call_command
from django.utils import timezone

ALWAYS = {"since": "2020-01-01T00:00:00Z", "until": "2999-01-01T00:00:00Z"}


class Pack:
    def __init__(self, data):
        self.data = data
        with ZipFile(io.BytesIO(data)) as archive:
            self.files = {name: archive.read(name) for name in archive.namelist()}
        self.report = self.files["report.html"].decode()
        self.about = json.loads(self.files["pack.json"])

    @classmethod
    def of(cls, api, **asked):
        response = api.request("POST", "/evidence", ALWAYS | asked)
        assert response.status_code == 200, response.text
        return cls(response.getvalue())

    def rows(self, kind, *fields):
        records = map(json.loads, self.files[f"{kind}.jsonl"].splitlines())
        return [tuple(each[field] for field in fields) if fields else each for each in records]


def now(**later):
    return (timezone.now() + timedelta(**later)).isoformat()


def zipped(files):
    """Of pairs, which may repeat a name."""
    data = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), ZipFile(data, "w", ZIP_DEFLATED) as archive:
        for name, content in files:
            archive.writestr(name, content)
    return data.getvalue()


def verified(path, key):
    """The exit status, and what was printed."""
    said = io.StringIO()
    try:
        call_command("verify_evidence", path, key=key, stdout=said, stderr=said)
    except SystemExit as exit:
        return exit.code, said.getvalue()
    return 0, said.getvalue()
