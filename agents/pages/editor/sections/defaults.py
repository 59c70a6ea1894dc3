from typing import Any

from django import forms

from agents.config.definition import Snapshot
from agents.pages.editor.fields import Switch, Ticks, with_removed
from agents.pages.editor.parts import Places, Section, Source, breadth_of, by_breadth, joined
from agents.resources.catalog import choices

BASE_ENVIRONMENT = "base"
STORE = "store:"
MODES = [("", "Off"), ("read-only", "Read-only"), ("read-write", "Read and write")]


class Defaults(Section):
    slug, title, icon = "defaults", "Session defaults", "layers"

    environment = forms.CharField(required=False, widget=forms.Select)
    vaults = Switch("Vaults", open="Inherit", none="None", chosen="Choose")
    vault_ids = Ticks("Chosen vaults")
    memory = Switch("Memory stores", open="Inherit", none="None", chosen="Choose")

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.offer("vault_ids", "vault")
        environments = [
            ("", "Inherit from the account"),
            (BASE_ENVIRONMENT, "The base environment"),
            *choices(self.project, "environment"),
        ]
        used = [self.initial["environment"], self["environment"].value() or ""]
        self.fields["environment"].widget.choices = with_removed(environments, used)

        mounts = (source.base["defaults"] or {}).get("resources", [])
        self.store_names = {mount["memoryStoreId"]: mount["memoryStoreName"] for mount in mounts}
        sent = [name.removeprefix(STORE) for name in self.data if name.startswith(STORE)]
        stores = dict(
            with_removed(choices(self.project, "memory_store"), [*self.store_names, *sent])
        )
        self.store_names |= {id: name for id, name in stores.items() if id not in self.store_names}
        for id, name in stores.items():
            self.fields[STORE + id] = forms.ChoiceField(label=name, choices=MODES, required=False)

    def stored(self, base: Snapshot) -> dict[str, Any]:
        defaults = base["defaults"] or {}
        environment = defaults.get("environmentId", "")
        return {
            "environment": BASE_ENVIRONMENT if environment is None else environment,
            "vaults": breadth_of(defaults, "vaultIds"),
            "vault_ids": defaults.get("vaultIds", []),
            "memory": breadth_of(defaults, "resources"),
        } | {STORE + each["memoryStoreId"]: each["mode"] for each in defaults.get("resources", [])}

    def config(self) -> Snapshot:
        defaults: dict[str, Any] = {}
        if environment := self.value("environment"):
            defaults["environmentId"] = None if environment == BASE_ENVIRONMENT else environment
        mounts = [
            {"memoryStoreId": id, "memoryStoreName": name, "mode": mode}
            for id, name in self.store_names.items()
            if (mode := self.value(STORE + id))
        ]
        defaults |= by_breadth("vaultIds", self.value("vaults"), self.value("vault_ids"))
        defaults |= by_breadth("resources", self.value("memory"), mounts)
        return {"defaults": defaults or None}

    def places(self) -> Places:
        return {
            "defaults.environmentId": self["environment"],
            "defaults.vaultIds": self["vaults"],
            "defaults.resources": self["memory"],
        }

    @property
    def stores(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(STORE)]

    @property
    def summary(self) -> str:
        labels = {"environmentId": "Environment", "vaultIds": "Vaults", "resources": "Memory"}
        return joined(*(labels[name] for name in self.config()["defaults"] or ()))
