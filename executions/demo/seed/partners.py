"""An agent whose MCP server waits for a sign-in, and a tool that its server has reworded."""

from agents.actions.sign_ins import set_client
from agents.actions.sites import site_of
from agents.mcp.shapes import McpOAuthRequest
from agents.mcp.tool_changes import note_listing
from console.outbound import McpTool
from executions.demo import texts
from executions.demo.sample import PARTNERS, Sample, create

REFUND_AS_IT_WAS = McpTool(
    name="refund",
    description="Refund an order. This is a sample: no money moves.",
    input_schema={
        "properties": {"order": {"type": "string"}},
        "required": ["order"],
        "type": "object",
    },
    read_only=False,
    idempotent=False,
)


def seed(sample: Sample) -> None:
    agent = create(
        sample.lead,
        "For shops that resell our umbrellas",
        name="Partner desk",
        description="Connect it under MCP servers, then try “Where is order 1042?”",
        model="scripted/large",
        system=texts.ORDER_HELPER,
        mcpServers=[
            {"name": "shop", "url": f"{sample.origin}{PARTNERS}/mcp", "tools": ["look_up_order"]}
        ],
        toolPermissions={"shop__look_up_order": "always_allow"},
    )
    set_client(actor=sample.lead, site=site_of(agent, "shop"), write=McpOAuthRequest())
    # The Order helper's first turn then finds today's wording.
    helper, url = sample.agents["order_helper"], str(sample.shop_server["url"])
    note_listing(sample.project.id, helper.id, "shop", url, [REFUND_AS_IT_WAS])
