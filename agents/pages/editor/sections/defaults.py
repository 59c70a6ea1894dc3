from collections.abc import Iterator

from django import forms

from agents.config import parts
from agents.config.definition import Snapshot
from agents.pages.editor.parts import Places, Section, Source, joined
from agents.resources.defaults.forms import DefaultsForm


class Defaults(Section):
    slug, title, icon = "defaults", "Session defaults", "layers"

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        stored = parts.Defaults.model_validate(source.base["defaults"] or {})
        self.form = DefaultsForm(source.data, self.project, stored, inherit="Inherit")

    def config(self) -> Snapshot:
        return {"defaults": self.form.typed() or None}

    def places(self) -> Places:
        return {
            "defaults.environmentId": self.form["environment_id"],
            "defaults.vaultIds": self.form["vault_ids"],
            "defaults.resources": self.form["resources"],
        }

    def parts(self) -> Iterator[forms.Form]:
        yield self.form

    @property
    def summary(self) -> str:
        labels = {"environmentId": "Environment", "vaultIds": "Vaults", "resources": "Memory"}
        return joined(*(labels[name] for name in self.form.typed()))
