import re

from tests.plugins.access import Api

MINIMAL = "name: Triage\nmodel: test/small\n"
SERVER = {"name": "crm", "url": "https://crm.example/mcp"}
VARIABLE = "GREENROOM_HEADER_TRIAGE_CRM_AUTHORIZATION"
SECRET = "Bearer planted-s3cret"


class Files:
    """The routes of agent files. Texts are sent as 1.yaml, 2.yaml and so on."""

    def __init__(self, api):
        self.api = api

    def as_another(self, service, project=None):
        return Files(Api(project or self.api.project, "editor", service))

    def export(self, agent):
        return self.api.get(f"/agents/{agent.get('agentId') or agent['id']}/file")["text"]

    def diff(self, *texts):
        return self.api.post("/agent-files/diff", body(texts))["results"]

    def apply_all(self, *texts, **options):
        return self.api.post("/agent-files/apply", body(texts, **options))["results"]

    def apply(self, text, **options):
        [result] = self.apply_all(text, **options)
        return result

    def refused(self, *texts, **options):
        return self.api.refused("POST", "/agent-files/apply", body(texts, **options))

    def config(self, result):
        return self.api.get(f"/agents/{result['agentId']}")


def body(texts, **options):
    return {"files": [{"name": f"{n}.yaml", "text": t} for n, t in enumerate(texts, 1)], **options}


def without_source(text):
    return re.sub(r"^(id|version): .*\n", "", text, flags=re.MULTILINE)
