"""How an MCP server is reached and signed in to. Nothing here loads the SDK."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, Protocol

from console.outbound.types import OutboundError
from console.sealing.masking import Masker

if TYPE_CHECKING:
    import httpx2

Grant = Literal["authorization_code", "client_credentials"]
Registration = Literal["auto", "metadata_document", "dynamic"]


@dataclass(frozen=True, kw_only=True)
class OAuthClient:
    """Who Greenroom is to an authorization server. Without a `client_id`, it registers itself."""

    grant: Grant = "authorization_code"
    scope: str = ""
    client_id: str = ""
    client_secret: str = field(default="", repr=False)
    private_key: str = field(default="", repr=False)
    # As discovered when the client was given, so that its secret never goes anywhere else.
    issuer: str = ""
    resource: str = field(default="", repr=False)


@dataclass(frozen=True)
class Return:
    """Where a browser comes back to, and the document that says so, if there is one."""

    redirect_uri: str
    metadata_url: str = ""
    registration: Registration = "auto"


class TokenStore(Protocol):
    """The SDK's records of one sign-in."""

    async def get(self, name: str) -> str | None: ...

    async def swap(self, name: str, expected: str | None, value: str | None) -> bool:
        """Atomically, and only if the record is as expected. None is no record."""


@dataclass(repr=False)
class Records:
    """A `TokenStore` in memory, for steps whose outcome is then saved in one transaction."""

    values: dict[str, str] = field(default_factory=dict)

    async def get(self, name: str) -> str | None:
        return self.values.get(name)

    async def swap(self, name: str, expected: str | None, value: str | None) -> bool:
        if self.values.get(name) != expected:
            return False
        if value is None:
            del self.values[name]
        else:
            self.values[name] = value
        return True


@dataclass(frozen=True, repr=False)
class Refusal:
    """A server's 401 or 403 to a token."""

    token: str
    response: "httpx2.Response"
    is_second: bool


# The access token to send. Given a refusal: another one to try, or the same if none would help.
Bearer = Callable[[Refusal | None], Awaitable[str]]


def masked_by(masker: Masker, bearer: Bearer | None) -> Bearer | None:
    if bearer is None:
        return None

    async def learning(refusal: Refusal | None) -> str:
        masker.learn([token := await bearer(refusal)])
        return token

    return learning


class SignInNeeded(OutboundError):
    """Only a person can mend this. `scopes` are those that the server asked for and lacks."""

    def __init__(self, message: str, scopes: Sequence[str] = ()) -> None:
        super().__init__("mcp.authorization_required", message)
        self.scopes = scopes
