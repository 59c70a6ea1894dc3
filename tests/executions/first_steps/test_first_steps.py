from tests.peers.model import say
from tests.plugins.access import Api
from tests.plugins.editor import parse_html
from tests.plugins.work import Chat


def test_each_step_is_ticked_when_it_is_done(signed_in, project, request, worker):
    owner, address = signed_in(), f"/p/{project.id}/first-steps"

    def steps(**headers):
        card = parse_html(owner.get(address, headers=headers))
        upcoming = card.select_one("[aria-current] a")
        return len(card.select(".marker.success")), upcoming and upcoming["href"]

    assert address in owner.get(f"/p/{project.id}/agents").text
    assert steps() == (0, f"/p/{project.id}/providers/new")
    assert "Ask an owner" in signed_in("editor").get(address).text
    request.getfixturevalue("model").script(say("Hello"))
    assert steps() == (1, f"/p/{project.id}/agents/new")

    api = Api(project)
    agent = api.create_agent()
    project.keys.update(last_used_at=None)  # As if all this were done in the console.
    assert steps() == (2, f"/p/{project.id}/agents/{agent['id']}/try")
    Chat(api, agent).turn()
    project.keys.update(last_used_at=None)
    assert steps() == (3, f"/p/{project.id}/agents/{agent['id']}/code")

    api.get("/agents")
    assert steps(**{"X-Stamp": "an earlier one"}) == (4, None)
    assert owner.get(address).status_code == 204


def test_hiding_lasts_and_is_for_one_project(signed_in, project):
    owner = signed_in()
    hidden = owner.post(f"/p/{project.id}/first-steps/hide")
    assert hidden.cookies["first_steps_hidden"]["path"] == f"/p/{project.id}/"
    assert owner.get(f"/p/{project.id}/first-steps").status_code == 204
