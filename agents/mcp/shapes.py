from datetime import datetime
from typing import Annotated, Any, Literal, Self

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from pydantic import AfterValidator, Field, model_validator

from agents.config.parts import matching
from console.outbound.mcp.types import Grant
from console.validation.shapes import Moment, Output, Shape, omitted
from console.validation.urls import check_header_value


def _check_private_key(pem: str) -> str:
    try:
        key = load_pem_private_key(pem.encode(), None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    is_p256 = isinstance(key, ec.EllipticCurvePrivateKey) and isinstance(key.curve, ec.SECP256R1)
    if not (is_p256 or isinstance(key, rsa.RSAPrivateKey)):
        raise ValueError("Give an RSA or P-256 private key as PEM, without a passphrase.")
    return pem


Line = Annotated[str, Field(max_length=2048), AfterValidator(check_header_value)]
PrivateKey = Annotated[str, Field(max_length=8192), AfterValidator(_check_private_key)]


class McpOAuthRequest(Shape):
    client_id: Line | None = omitted(description="Of a client that you registered.")
    client_secret: Line | None = omitted(
        repr=False, description="Write-only. If left out, the same client keeps its secret or key."
    )
    private_key: PrivateKey | None = omitted(
        repr=False, description="Write-only. PEM, to sign with in place of a secret."
    )
    scope: Annotated[
        str,
        Field(max_length=2048, description="Separated by spaces."),
        matching(r"[ !#-\[\]-~]*", "Separate scopes with spaces, without quotes."),
    ] = ""
    grant: Grant | None = omitted(
        description="If left out, `client_credentials` for a client with a secret or key where "
        "the authorization server offers that. With `authorization_code`, a member then connects."
    )

    @model_validator(mode="after")
    def _names_its_client(self) -> Self:
        has_secret = self.client_secret or self.private_key
        if (has_secret or self.grant == "client_credentials") and not self.client_id:
            raise ValueError("Give the client's ID too.")
        if self.client_secret and self.private_key:
            raise ValueError("Give a client secret or a private key, not both.")
        return self


class McpSignInResponse(Output):
    url: str
    status: Literal["connected", "authorization_required"]
    problem: str = Field(description="Why somebody must connect it, if they must.")
    grant: Grant
    issuer: str
    client_id: str
    scope: str
    granted_scope: str
    connected_by: str
    connected_at: datetime | None


class McpSignInsResponse(Output):
    data: list[McpSignInResponse]


class McpToolText(Output):
    description: str
    input_schema: dict[str, Any]


class McpToolChange(Output):
    server_name: str
    url: str
    tool: str
    before: McpToolText
    after: McpToolText
    changed_at: datetime


class McpToolChangesResponse(Output):
    data: list[McpToolChange]


class McpToolReviewRequest(Shape):
    until: Annotated[Moment, Field(strict=False)] | None = omitted(
        description="The latest `changedAt` that you read. Later changes stay."
    )
