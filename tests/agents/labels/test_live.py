import random
from datetime import timedelta

from django.utils import timezone

from tests.plugins.editor import parse_html


def test_any_moment_is_told_as_the_labels_stood_then(api):
    chance, seen = random.Random(3), {}
    agents = [api.create_agent(name=f"Agent {number}") for number in range(2)]

    def standing(labels):
        fields = ["label", "version", "candidateVersion", "candidatePercent"]
        return sorted([label[field] for field in fields] for label in labels)

    for turn in range(40):
        agent = agents[index := chance.randrange(2)]
        label = f"/agents/{agent['id']}/labels/{chance.choice(['production', 'staging'])}"
        to = {"version": chance.randint(1, agent["version"])}
        if turn % 5 == 0:
            agents[index] = api.update_agent(agent, system=f"Turn {turn}")
        move, roll_out = ("PUT", label, to), ("PUT", f"{label}/rollout", to | {"percent": turn + 1})
        deeds = [move, roll_out] * 3 + [("DELETE", label), ("DELETE", f"{label}/rollout")]
        api.request(*chance.choice(deeds))  # Some are refused.
        seen[timezone.now().isoformat()] = [
            (each["version"], standing(api.get(f"/agents/{each['id']}/labels")["data"]))
            for each in reversed(agents)
        ]

    for at, then in seen.items():
        told = api.get("/live-versions", at=at)["data"]
        assert [(each["latestVersion"], standing(each["labels"])) for each in told] == then
        staged = api.get("/live-versions", at=at, label="staging")["data"]
        assert [label for each in staged for label in standing(each["labels"])] == [
            label for _, labels in then for label in labels if label[0] == "staging"
        ]
        assert all(each["labels"] for each in staged)
    assert any(label[3] for then in seen.values() for _, labels in then for label in labels)


def test_the_page_tells_of_a_whole_day(api, project, signed_in):
    agent = api.update_agent(api.update_agent(api.create_agent(), system="Two"), system="Three")
    labels, auditor = f"/agents/{agent['id']}/labels", signed_in("auditor")
    api.put(f"{labels}/production", {"version": 1}, 201)
    api.put(f"{labels}/production", {"version": 2})
    api.put(f"{labels}/production/rollout", {"version": 3, "percent": 25})
    api.put(f"{labels}/trial", {"version": 3}, 201)
    api.delete(f"{labels}/trial")
    api.post(f"/agents/{api.create_agent(name='Greeter')['id']}/archive")
    now = timezone.now()

    def shown(**query):
        page = parse_html(auditor.get(f"/p/{project.id}/audit/live/", query))
        return " ".join(page.select_one("#live").get_text().split())

    for words in [
        "production v2, and v3 for 25% of its users",
        "Earlier that day also v1 trial Deleted that day Earlier that day also v3",
        "Greeter Archived that day",
    ]:
        assert words in shown(day=now.date())
    assert "Helper" not in shown(name="greet")
    assert "Helper" in shown(label="trial")
    assert "Nothing was live" in shown(day=(now - timedelta(days=2)).date())
    assert "still to come" in shown(day="9999-12-31")
    assert [each["name"] for each in api.get("/live-versions", at=now)["data"]] == ["Helper"]
