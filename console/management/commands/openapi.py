import json
from typing import Any

from django.core.management import BaseCommand

from console.api.urls import api


class Command(BaseCommand):
    help = "Print the API's OpenAPI document. Needs no server and no database."

    def handle(self, **options: Any) -> None:
        self.stdout.write(json.dumps(api.get_openapi_schema(), indent=2))
