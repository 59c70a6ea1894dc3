import pytest


@pytest.fixture
def tooled(api, tools):
    """`tooled("echo")` is an agent with the server `srv`, allowed those tools without asking."""

    def create(*allowed, headers=None, **config):
        server = {"name": "srv", "url": tools.url, "headers": headers or {}}
        permissions = {f"srv__{name}": "always_allow" for name in allowed}
        return api.create_agent(mcpServers=[server], toolPermissions=permissions, **config)

    return create
