"""The demo's one server: a scripted model, the shop's MCP server and a callback receiver."""

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route

from executions.demo.server import embeddings, model, partners, receiver, shop


async def ready(request: Request) -> Response:
    return Response()


def create_app() -> Starlette:
    mcp = shop.server.streamable_http_app()
    routes = [
        Route("/readyz", ready),
        Route("/v1/models", model.list_models),
        Route("/v1/chat/completions", model.complete, methods=["POST"]),
        Route("/v1/embeddings", embeddings.embed, methods=["POST"]),
        Route("/callbacks/{route}", receiver.receive, methods=["POST"]),
        Route("/stock", shop.check_stock, methods=["POST"]),
        Route("/courier/parcels/{order}", shop.parcel, methods=["GET", "PATCH"]),
        *partners.routes(mcp),
        Mount("/", shop.requiring_key(mcp)),
    ]
    return Starlette(routes=routes, lifespan=mcp.router.lifespan_context)
