"""Agent pages at 10,000 agents and 1,000 versions. Run with `python -m benchmarks.pages`."""

from typing import TYPE_CHECKING, Any

from benchmarks.diff import edited, prose
from benchmarks.harness import analyze, report_page, signed_in_owner, throwaway_database

if TYPE_CHECKING:
    from console.access.actor import Actor

AGENTS = 10_000
VERSIONS = 1_000
SERVER = {"name": "crm", "url": "https://crm.example.com/mcp", "headers": {"X-Key": "value"}}


def publish_all(actor: "Actor", prompts: list[str], **config: Any) -> str:
    """One agent with a version for each prompt, through the real actions."""
    from agents.actions.publish import create, update
    from agents.config.shapes import AgentCreateRequest, AgentUpdateRequest

    fields = {"name": "Edited", "model": "test/small", "system": prompts[0], **config}
    agent = create(actor=actor, write=AgentCreateRequest.model_validate(fields))
    for prompt in prompts[1:]:
        write = AgentUpdateRequest(version=agent.version, system=prompt, note="Reworded a line")
        agent = update(actor=actor, agent_id=agent.id, write=write)
    return agent.id


def fill_project(actor: "Actor") -> None:
    """In bulk, since ten thousand actions would take minutes."""
    from django.db import transaction

    from agents.config.definition import AgentConfig
    from agents.models import Agent, AgentVersion, Origin

    snapshot = AgentConfig(name="Agent", model="test/small", system=prose(4000)).model_dump()
    agents = [
        Agent(project=actor.project, name=f"Agent {n}", folded_name=f"agent {n}", uses=[])
        for n in range(AGENTS)
    ]
    first = {"number": 1, "snapshot": snapshot, "changed_fields": [], "origin": Origin.CREATE}
    with transaction.atomic():
        versions = [AgentVersion(agent=each, author_name=actor.name, **first) for each in agents]
        for version in AgentVersion.objects.bulk_create(versions, batch_size=500):
            version.agent.current = version
        Agent.objects.bulk_create(agents, batch_size=500)


def main() -> None:
    from agents.pages.history import credits_at

    actor, client = signed_in_owner()
    prompts = [prose(4000)]
    while len(prompts) < VERSIONS:
        if (prompt := edited(prompts[-1], 1)) != prompts[-1]:
            prompts.append(prompt)
    root = f"/p/{actor.project.id}"
    agent = f"{root}/agents/{publish_all(actor, prompts, mcpServers=[SERVER])}"
    large = prose(250_000)
    rewrites = [large, edited(large, 50), edited(large, 1000), edited(large, 2900), prose(250_000)]
    long_diff = f"{root}/agents/{publish_all(actor, rewrites)}/diff?from=1&to="
    fill_project(actor)
    analyze()

    pages = {
        "Agents": f"{root}/agents",
        "Agents, searched by name": f"{root}/agents?name=edited",
        "Search box": f"{root}/search/?q=agent+99",
        "Executions": f"{root}/executions",
        "Sessions": f"{root}/sessions",
        "The project's overview": f"{root}/overview",
        "Overview": agent,
        "Editor": f"{agent}/edit",
        "Old version": f"{agent}/versions/500",
        "History": f"{agent}/history",
        "History, filtered, from v500": f"{agent}/history?field=system&version=500",
        "Diff of v1 and v1000": f"{agent}/diff?from=1",
        "Restore": f"{agent}/versions/1/restore",
        "MCP servers": f"{agent}/mcp-servers",
        "Blame, seen before": f"{agent}/blame",
        "Admin, agents": "/admin/agents/agent/",
        "Admin, versions": "/admin/agents/agentversion/",
        "Diff of 250 KB, 50 lines edited": f"{long_diff}2",
        "Diff of 250 KB, 1,000 lines edited": f"{long_diff}3",
        "Diff of 250 KB, 2,900 lines edited": f"{long_diff}4",
        "Diff of 250 KB, nothing in common": f"{long_diff}5",
    }
    for name, url in pages.items():
        report_page(client, name, url)
    report_page(client, "Blame, first visit", f"{agent}/blame", before_each=credits_at.cache_clear)


if __name__ == "__main__":
    with throwaway_database():
        main()
