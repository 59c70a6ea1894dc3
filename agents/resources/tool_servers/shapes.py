from pydantic import Field

from agents.config.parts import ServerName
from agents.config.shapes import SecretsRotation, UrlSecretsInput
from agents.resources.shapes import ResourceRequest, ResourceResponse
from console.validation.shapes import omitted
from console.validation.url_secrets import UrlWithSecrets
from console.validation.urls import HeaderName, Headers


class ToolServerUpdateRequest(ResourceRequest):
    name: ServerName | None = omitted()
    url: UrlWithSecrets | None = omitted()
    url_secrets: UrlSecretsInput = {}
    headers: Headers | None = omitted(
        repr=False, description="Write-only. The whole set; without it, sealed values are kept."
    )
    header_keys: list[HeaderName] = Field(default=[], max_length=100)
    remove_header_keys: list[HeaderName] = Field(default=[], max_length=100)


class ToolServerCreateRequest(ToolServerUpdateRequest):
    name: ServerName
    url: UrlWithSecrets


class ToolServerResponse(ResourceResponse):
    url: str
    header_keys: list[str]


class ToolServerHeadersRequest(SecretsRotation):
    pass
