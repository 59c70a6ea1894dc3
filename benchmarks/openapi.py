"""Listing and importing a large OpenAPI document. Run with `python -m benchmarks.openapi [FILE]`.

Without a file, it makes one of 10 MB with 1,000 operations, whose schemas refer to each other.
"""

import json
import random
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from benchmarks.harness import signed_in_owner, throwaway_database

OPERATIONS = 1000
FIELDS = 52


def made_up() -> dict[str, Any]:
    chance = random.Random(1)

    def link() -> dict[str, str]:
        return {"$ref": f"#/components/schemas/Thing{chance.randrange(OPERATIONS)}"}

    def field(number: int) -> dict[str, Any]:
        text = {"type": "string", "description": f"Field {number}, " + "as it was entered " * 5}
        return link() if number % 18 == 0 else text

    def operation(number: int) -> dict[str, Any]:
        body = {"content": {"application/json": {"schema": link()}}}
        return {"post": {"operationId": f"changeThing{number}", "requestBody": body}}

    schemas = {
        f"Thing{number}": {"properties": {f"field{each}": field(each) for each in range(FIELDS)}}
        for number in range(OPERATIONS)
    }
    return {
        "openapi": "3.1.0",
        "paths": {f"/things{number}/{{id}}": operation(number) for number in range(OPERATIONS)},
        "components": {"schemas": schemas},
    }


def main() -> None:
    text = Path(sys.argv[1]).read_text() if sys.argv[1:] else json.dumps(made_up(), indent=2)
    as_yaml = yaml.dump(json.loads(text), Dumper=yaml.CSafeDumper, sort_keys=False)
    with throwaway_database():
        actor, client = signed_in_owner()

        def send(name: str, document: str, **more: Any) -> Any:
            fields = {"openapi": document, "base_url": "https://api.example.com"} | more
            started = time.perf_counter()
            response = client.post(f"/p/{actor.project.id}/serverless-tools/import", fields)
            seconds = time.perf_counter() - started
            print(
                f"{name:28} {len(document) / 1e6:5.1f} MB {seconds:5.1f} s {response.status_code}"
            )

        from agents.resources.serverless_tools.openapi.reading import read_operations

        found = read_operations(text)
        print(len(found), "operations:", dict(Counter(each.problem or "usable" for each in found)))
        send("List, JSON", text)
        send("List, YAML", as_yaml)
        ids = [each.operation.operation_id for each in found]
        send("Import all", text, operations=ids, **{"import": ""})
        send("Import all again", text, operations=ids, **{"import": ""})


if __name__ == "__main__":
    main()
