"""The sidebar's destinations and their tabs, by URL name, so that this imports no page."""

from dataclasses import dataclass
from typing import NamedTuple

from django.urls import reverse

from console.access.actor import Actor
from console.access.roles import Permission, Role


class Tab(NamedTuple):
    label: str
    url_name: str
    permission: Permission = Permission.READ_RESOURCES


class Destination(NamedTuple):
    label: str
    icon: str
    tabs: list[Tab]
    count_url_name: str = ""


GROUPS = {
    "Build": [
        Destination(
            "Agents",
            "agent",
            [
                Tab("Agents", "agents:list", Permission.READ),
                Tab("Profiles", "profiles:list", Permission.READ),
            ],
        ),
        Destination("Models", "sparkle", [Tab("Providers", "providers:list")]),
        Destination(
            "Knowledge",
            "book",
            [
                Tab("Knowledge bases", "knowledge:list"),
                Tab("Skills", "skills:list"),
                Tab("Snippets", "snippets:list"),
                Tab("Memory stores", "memory:list"),
            ],
        ),
        Destination(
            "Tools",
            "tool",
            [
                Tab("Serverless tools", "serverless_tools:list"),
                Tab("Tool servers", "tool_servers:list"),
                Tab("Vaults", "vaults:list"),
                Tab("Environments", "environments:list"),
            ],
        ),
        Destination(
            "Testing",
            "flask",
            [
                Tab("Experiments", "experiments:list", Permission.SEE_WORK),
                Tab("Test sets", "test_sets:list"),
            ],
        ),
        Destination(
            "Triggers",
            "zap",
            [Tab("Automations", "automations:list"), Tab("Channels", "channels:list")],
        ),
    ],
    "Operate": [
        Destination(
            "Overview",
            "chart",
            [
                Tab("Overview", "overview:show", Permission.SEE_WORK),
                Tab("Troubles", "alerts:troubles"),
                Tab("Alerts", "alerts:list"),
            ],
        ),
        Destination(
            "Activity",
            "activity",
            [
                Tab("Executions", "executions:list", Permission.SEE_WORK),
                Tab("Sessions", "sessions:list", Permission.SEE_WORK),
                Tab("Runs", "runs:list", Permission.SEE_WORK),
            ],
        ),
        Destination(
            "Waiting",
            "inbox",
            [
                Tab("Waiting now", "sessions:waiting", Permission.SEE_WORK),
                Tab("Approvals", "labels:requests", Permission.READ),
            ],
            "sessions:count",
        ),
    ],
    "Govern": [
        Destination(
            "Audit",
            "shield",
            [
                Tab("Changes", "audit:log", Permission.AUDIT),
                Tab("Access", "audit:access", Permission.AUDIT),
                Tab("Sign-ins", "audit:sign_ins", Permission.AUDIT),
                Tab("What was live", "labels:live", Permission.AUDIT),
                Tab("Evidence", "evidence:make", Permission.AUDIT),
                Tab("Django admin", "audit:admin", Permission.AUDIT),
            ],
        ),
        Destination(
            "Settings",
            "settings",
            [
                Tab("General", "access:settings", Permission.ADMINISTER),
                Tab("Members", "access:members", Permission.ADMINISTER),
                Tab("API keys", "access:keys", Permission.ADMINISTER),
                Tab("Policy", "policy:edit", Permission.ADMINISTER),
                Tab("Account defaults", "defaults:edit"),
                Tab("Webhook secret", "callbacks:secrets", Permission.ADMINISTER),
            ],
        ),
    ],
}

# A URL name and its query. An experiment's thousands of trials would bury support's customers.
LANDINGS: dict[str, tuple[str, dict[str, str]]] = {
    Role.OWNER: ("agents:list", {}),
    Role.EDITOR: ("agents:list", {}),
    Role.SUPPORT: ("executions:list", {"traffic": "live"}),
    Role.AUDITOR: ("audit:log", {}),
}


@dataclass
class Link:
    """A destination as one member sees it: `tabs` are labels by address, and it opens the first."""

    destination: Destination
    tabs: dict[str, str]
    count_url: str

    @property
    def url(self) -> str:
        return next(iter(self.tabs))


class Navigation:
    def __init__(self, actor: Actor, path: str) -> None:
        self.groups = {
            name: [link for each in destinations if (link := _link(actor, each)).tabs]
            for name, destinations in GROUPS.items()
        }
        links = {url: link for group in self.groups.values() for link in group for url in link.tabs}
        nearest = max((url for url in links if path.startswith(url)), key=len, default="")
        self.current = links.get(nearest)
        # A page below a tab has breadcrumbs instead, and often tabs of its own.
        self.shows_tabs = path in links and len(links[path].tabs) > 1


def _link(actor: Actor, destination: Destination) -> Link:
    def address(url_name: str) -> str:
        return url_name and reverse(url_name, args=[actor.project.id])

    allowed = [tab for tab in destination.tabs if actor.may(tab.permission)]
    tabs = {address(tab.url_name): tab.label for tab in allowed}
    return Link(destination, tabs, address(destination.count_url_name))
