"""OpenAI's Chat Completions, which most providers speak."""

from typing import TYPE_CHECKING, Any

from agents.llm.transport import NO_KEY, http_client
from agents.llm.types import Endpoint, Request

if TYPE_CHECKING:
    from openai import AsyncOpenAI
    from pydantic_ai.models import Model
    from pydantic_ai.providers.openai import OpenAIProvider

LABEL = "OpenAI-compatible"


def build_model(endpoint: Endpoint) -> "Model":
    from pydantic_ai.models.openrouter import OpenRouterModel

    from agents.llm.protocols.compatible import CompatibleModel
    from agents.llm.protocols.profiles import chat_profile

    # OpenRouter wants `reasoning_details` back, and reports each call's cost.
    model = OpenRouterModel if endpoint.vendor == "openrouter" else CompatibleModel
    return model(endpoint.model, provider=build_provider(endpoint), profile=chat_profile(endpoint))


def build_provider(
    endpoint: Endpoint, client_class: "type[AsyncOpenAI] | None" = None
) -> "OpenAIProvider":
    from openai import AsyncOpenAI
    from pydantic_ai.providers.openai import OpenAIProvider

    client = (client_class or AsyncOpenAI)(
        base_url=endpoint.base_url,
        api_key=NO_KEY,
        max_retries=0,
        http_client=http_client(endpoint, credentials(endpoint.api_key)),
    )
    return OpenAIProvider(openai_client=client)


def models_request(base_url: str, api_key: str) -> tuple[str, dict[str, str]]:
    return f"{base_url.rstrip('/')}/models", credentials(api_key)


def own_settings(request: Request) -> dict[str, Any]:
    from openai import omit

    vendor = request.endpoint.vendor
    body: dict[str, Any] = {}
    if schema := enforceable_schema(request):
        exact = {"type": "json_schema", "json_schema": schema}
        body["response_format"] = {"type": "json_object"} if vendor == "deepseek" else exact
    if vendor == "mistral":  # It refuses fields that it doesn't know, and sends usage unasked.
        body["stream_options"] = omit
    return {"extra_body": body, "cache": vendor in ("openai", "openrouter")}


def enforceable_schema(request: Request) -> dict[str, Any] | None:
    """What has the server itself hold the model to the output's schema, where it can."""
    schema = request.enforced_schema
    if not schema or schema.get("type") != "object":
        return None  # OpenAI takes only objects.
    if request.tools and request.endpoint.vendor not in ("openai", "azure"):
        return None  # Gemini refuses both at once; in Ollama and llama.cpp it shuts out tool calls.
    return {"name": "output", "schema": schema, "strict": False}


def credentials(api_key: str) -> dict[str, str]:
    return {"authorization": f"Bearer {api_key}"} if api_key else {}
