"""Reading an agent's pages as a member would."""

import html
import re

SECRET = "planted-header-value-7f3a"


def server(name="crm", url="https://crm.example.com/mcp", **headers):
    return {"name": name, "url": url, "headers": headers or {"Authorization": SECRET}}


def roster(subagent, **entry):
    entry = {"agentId": subagent["id"], "role": "writer"} | entry
    return {"type": "coordinator", "roster": [entry]}


def text_of(response):
    """The words of the page's main part, or of a whole fragment."""
    markup = response.text.partition("<main")[2].partition("</main>")[0] or response.text
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


class Pages:
    """Paths are below the project's `agents`, or below an agent's own page."""

    def __init__(self, client, project):
        self.client = client
        self.root = f"/p/{project.id}/agents"

    def url(self, agent=None, path=""):
        return f"{self.root}/{agent['id']}{path}" if agent else self.root + path

    def get(self, agent=None, path="", expect=200, **options):
        response = self.client.get(self.url(agent, path), **options)
        assert response.status_code == expect, text_of(response)
        assert SECRET not in response.text
        return response

    def read(self, agent=None, path="", expect=200):
        return text_of(self.get(agent, path, expect))

    def post(self, agent, path, expect=302, **fields):
        response = self.client.post(self.url(agent, path), fields)
        assert response.status_code == expect, text_of(response)
        assert SECRET not in response.text
        return response
