from typing import Any

import uvicorn
from django.core.management import BaseCommand, CommandError

from console.errors import Unavailable
from console.local.address import Address
from console.local.demo import demo_address
from executions.demo.server.app import create_app


class Command(BaseCommand):
    help = "Run the demo's scripted model, MCP server and callback receiver, on loopback."

    def handle(self, **options: Any) -> None:
        if not (address := demo_address()):
            raise CommandError("This data folder has no demo. Run load-demo first.")
        try:
            Address.free(address.host, address.port)
        except Unavailable:
            raise CommandError(
                f"Another program has port {address.port}, which the sample agents need."
            ) from None
        uvicorn.run(
            create_app(),
            host=address.host,
            port=address.port,
            ws="none",
            log_config=None,
            log_level="warning",
            timeout_graceful_shutdown=2,
        )
