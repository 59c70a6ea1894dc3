from typing import Any

from agents.config.definition import Snapshot
from agents.pages.editor.fields import CODE, Switch, Text, whole_number
from agents.pages.editor.parts import Places, Section, counted, joined


class Browser(Section):
    slug, title, icon = "browser", "Browser", "globe"

    reach = Switch("Allowed hosts", open="No limit of its own", none="None", chosen="These")
    allowed_hosts = Text("Hosts", "One a line.", placeholder="*.example.com", **CODE)
    width = whole_number("Viewport width", "Pixels")
    height = whole_number("Viewport height", "Pixels")

    def stored(self, base: Snapshot) -> dict[str, Any]:
        browser = base["browser"] or {}
        hosts = browser.get("allowedHosts")
        return {
            "reach": "open" if hosts is None else "chosen" if hosts else "none",
            "allowed_hosts": "\n".join(hosts or []),
            **browser.get("viewport", {}),
        }

    def config(self) -> Snapshot:
        hosts = (self.value("allowed_hosts") or "").replace(",", " ").split()
        browser: dict[str, Any] = {}
        if (reach := self.value("reach")) in ("none", "chosen"):
            browser["allowedHosts"] = hosts if reach == "chosen" else []
        if viewport := self.filled("width", "height"):
            browser["viewport"] = viewport
        return {"browser": browser or None}

    def places(self) -> Places:
        return self.places_under("browser.") | self.places_under("browser.viewport.")

    @property
    def summary(self) -> str:
        browser = self.config()["browser"] or {}
        hosts = browser.get("allowedHosts")
        return joined(
            "" if hosts is None else counted(len(hosts), "host") or "No hosts",
            " by ".join(map(str, browser.get("viewport", {}).values())),
        )
