from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from agents.config.parts import distinct
from console.shapes import Name, Shape
from executions.definitions import Definition
from executions.requests import AgentChoice, Correlated, in_its_form


class Keyed(Shape):
    key: Annotated[Name, Field(max_length=64)]


class AgentRunInlineNode(Keyed, Definition):
    pass


class AgentRunAgentNode(Keyed, AgentChoice):
    pass


def _choose_form(data: Any) -> Any:
    return in_its_form(data, {"agentId": AgentRunAgentNode}, AgentRunInlineNode)


NodeRequest = Annotated[AgentRunInlineNode | AgentRunAgentNode, BeforeValidator(_choose_form)]


class AgentRunCreateRequest(Correlated):
    strategy: Literal["parallel", "sequential"]
    agents: Annotated[
        list[NodeRequest],
        Field(min_length=1, max_length=20),
        distinct("key", lambda node: node.key),
    ]
    aggregator: NodeRequest | None = Field(default=None, validate_default=True)

    @field_validator("aggregator")
    @classmethod
    def _fits_the_run(cls, aggregator: Keyed | None, info: ValidationInfo) -> Keyed | None:
        if aggregator is None and info.data.get("strategy") == "parallel":
            raise ValueError("A parallel run needs an aggregator.")
        if aggregator and aggregator.key in [node.key for node in info.data.get("agents", [])]:
            raise ValueError("Give the aggregator a key of its own.")
        return aggregator
