import json
from pathlib import Path

from tests.peers.model import say
from tests.plugins.access import Api
from tests.plugins.typescript import CLIENT, run

HERE = Path(__file__).parent
GENERATED = CLIENT / "src" / "schema.generated.ts"


def test_the_packed_client_compiles_and_works_as_esm_and_as_commonjs(
    consumer, live_server, worker, project, model, settings
):
    settings.EVENT_STREAM_SECONDS = 0.2
    model.respond(lambda request: say(request.last))
    sources = {
        f"{name}.{extension}": (HERE / f"{name}.ts").read_text()
        for name in ["usage", "types"]
        for extension in ["mts", "cts"]
    }
    consumer.compile(sources)
    variables = {"BASE_URL": live_server.url, "PROJECT": project.id, "KEY": Api(project).token}
    for script in ["usage.mjs", "usage.cjs"]:
        assert "every check ran" in consumer.run(script, variables)


def test_the_generated_types_are_those_of_todays_api(node, client, tmp_path):
    fresh, document = tmp_path / GENERATED.name, client.get("/v1/openapi.json").text
    run("node", "scripts/generate.js", fresh, cwd=CLIENT, input=document)
    assert GENERATED.read_text() == fresh.read_text(), (
        "Run `npm run generate` in clients/typescript."
    )


def test_the_lock_file_names_no_registry():
    packages = json.loads((CLIENT / "package-lock.json").read_text())["packages"]
    assert [name for name, package in packages.items() if "resolved" in package] == []
