"""`start --demo` as a newcomer runs it, seen through the API."""

from collections import Counter

from tests.console.local.launch import new_installation, wait_for


class Api:
    def __init__(self, running, key):
        self.running = running
        self.root, self.headers = key

    def call(self, method, path, **options):
        response = self.running.request(method, self.root + path, headers=self.headers, **options)
        assert response.is_success, response.text
        return response.json()

    def get(self, path):
        return self.call("GET", path)

    def rows(self, path, **query):
        return self.call("GET", path, params={"limit": 100, **query})["data"]

    def really_run(self):
        """The website's executions are a past that was written in, and so older than these."""
        return [row for row in self.rows("/executions") if row["sourceService"] != "website"]

    def outcomes(self, reference):
        return sorted(
            (row["attempt"], row["status"], bool(row["retention"]["redactedAt"]))
            for row in self.rows("/executions", sourceRef=reference)
        )

    def session(self, title):
        (found,) = [row for row in self.rows("/sessions") if row["title"] == title]
        return found

    def last_words(self, session):
        path = f"/sessions/{session['id']}"
        wait_for(lambda: self.get(path)["status"] == "idle")
        return self.rows(f"{path}/messages")[-1]["text"]

    def inventory(self):
        paths = ["/agents", "/sessions", "/executions", "/providers"]
        return {path: len(self.rows(path)) for path in paths}


def check_seeded_work(api):
    settled = {"COMPLETED": 70, "FAILED": 12, "SKIPPED_DUPLICATE": 1, "REQUIRES_ACTION": 1}
    wait_for(lambda: Counter(row["resultStatus"] for row in api.really_run()) == settled)

    wait_for(lambda: len(api.rows("/experiments", status="COMPLETED")) == 2)
    for_request, experiment = api.rows("/experiments")
    assert for_request["labelRequestId"] == api.rows("/label-requests")[0]["id"]
    refund = api.rows(f"/experiments/{experiment['id']}/cases")[-1]
    assert [result["outcome"] for result in refund["results"]] == ["PASSED"] * 3
    variants = api.get(f"/experiments/{experiment['id']}")["variants"]
    assert [(each["passed"], each["worse"]) for each in variants] == [(6, 0), (6, 0), (4, 2)]

    assert "due tomorrow" in api.last_words(api.session("A late parcel"))
    api.last_words(api.session("A liking"))
    [store] = api.rows("/memory-stores")
    assert len(api.rows(f"/memory-stores/{store['id']}/files", user="visitor-17")) == 1
    assert "no scripted model" in api.session("On a retired model")["lastError"]["message"]
    both = api.last_words(api.session("A question for two"))
    assert "Breezeproof Compact" in both
    assert "within 30 days" in both

    (completion,) = api.rows("/executions", user="visitor-19")
    assert "due tomorrow" in api.get(f"/executions/{completion['executionId']}")["output"]

    (returns,) = api.rows("/agents", name="Returns page")
    rollout = f"/agents/{returns['id']}/labels/production/rollout"
    wait_for(lambda: api.get(rollout)["status"] == "ROLLED_BACK")
    wait_for(lambda: "rollout" in [row["type"] for row in api.rows("/troubles")])
    assert api.call("POST", f"/alerts/{api.rows('/alerts')[0]['id']}/test")["delivered"]

    assert [row["isFailing"] for row in api.rows("/automations")] == [True, False]
    wait_for(
        lambda: (
            len(api.rows("/executions", sourceService="channels", deliveryStatus="DELIVERED")) == 3
        )
    )

    wait_for(lambda: api.outcomes("ticket-501") == [(1, "COMPLETED", True)])
    wait_for(lambda: api.outcomes("ticket-502") == [(1, "FAILED", True), (2, "COMPLETED", True)])
    wait_for(lambda: api.outcomes("ticket-503") == [(1, "CALLBACK_FAILED", False)])


def finish_what_waits(api):
    (given_up,) = api.rows("/executions", sourceRef="ticket-503")
    api.call("POST", f"/executions/{given_up['executionId']}/callback/retry")
    wait_for(lambda: api.outcomes("ticket-503") == [(1, "COMPLETED", True)])

    refund = api.session("A refund to approve")
    (pending,) = refund["pendingConfirmations"]
    answer = {"toolCallId": pending["toolCallId"], "result": "allow"}
    api.call("POST", f"/sessions/{refund['id']}/confirmations", json=answer)
    assert "is refunded" in api.last_words(refund)

    api.call("POST", f"/sessions/{refund['id']}/messages", json={"text": "Write me a sonnet."})
    assert "I am a scripted model" in api.last_words(refund)

    api.call("POST", f"/sessions/{refund['id']}/messages", json={"text": "Where is order 9999?"})
    assert api.last_words(refund).endswith("The sample orders are 1017, 1023, 1042.")


def use_the_equipment(api):
    # Loading the demo did capped work before the web process was forked, and so does this.
    document = {"openapi": "openapi: 3.1.0\npaths: {/a: {get: {}}}"}
    assert api.call("POST", "/serverless-tools/operations", json=document)["data"]
    (helper,) = [row for row in api.rows("/agents") if row["name"] == "Order helper"]
    answers = {
        "How do I clean it?": "mild soap",
        "I want to complain": "you got wet",
        "Remember that I like green": "Saved.",
        "Is the Colossus in stock?": "Picnic Colossus: 7 in stock.",
        "Track the parcel of order 1042": "The courier says: on its way",
    }
    sessions = {
        answer: api.call("POST", "/sessions", json={"agentId": helper["id"], "message": message})
        for message, answer in answers.items()
    }
    for answer, session in sessions.items():
        assert answer in api.last_words(session)


def test_the_demo_does_its_work_once_and_outlives_a_restart():
    with new_installation() as installation:
        with installation.start("--demo") as running:
            key = installation.create_key("Puddlewick Umbrellas")
            check_seeded_work(Api(running, key))
            inventory = Api(running, key).inventory()
            assert installation.run("load-demo").returncode == 0
            assert "Traceback" not in running.output

        with installation.start() as running:
            assert Api(running, key).inventory() == inventory
            finish_what_waits(Api(running, key))
            use_the_equipment(Api(running, key))
            audit = installation.run("verify-audit")
            assert audit.returncode == 0, audit.stdout + audit.stderr
