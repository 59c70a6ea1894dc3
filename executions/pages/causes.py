"""Error codes in plain words. The step's own message has the particulars."""

from typing import NamedTuple

from executions.models import Execution, Step


class Cause(NamedTuple):
    code: str
    title: str
    advice: str


PASSES = "This usually passes, so try again. If it keeps happening, set a fallback model."
OWNER = "Trying again won't help until an owner has put this right under Providers."
LOOPING = "Look for what keeps it going round, often a tool that fails. Or raise the limit."

# The advice also stands where the content is redacted, so it never says to read that.
# By code, or by its part before the dot.
CAUSES = {
    "provider": ("The model call failed", PASSES),
    "provider.unreachable": ("The provider couldn't be reached", PASSES),
    "provider.timeout": ("The provider took too long", PASSES),
    "provider.rate_limited": ("The provider is limiting requests", PASSES),
    "provider.unavailable": ("The provider is down or overloaded", PASSES),
    "provider.bad_reply": ("The provider's reply was broken", PASSES),
    "provider.unauthorized": ("The provider refused the API key", OWNER),
    "provider.not_connected": ("The provider isn't connected", OWNER),
    "provider.rejected": (
        "The provider rejected the request",
        "The same request would be rejected again. Correct what the provider names first.",
    ),
    "provider.context_exceeded": (
        "The input is too long for the model",
        "Try again with a shorter input.",
    ),
    "execution.invalid_output": (
        "The reply didn't match the output schema",
        "Trying again may do. Otherwise an editor should make the instructions clearer, or choose "
        "a stronger model.",
    ),
    "execution.tool_call_missing": (
        "The model didn't call the required tool",
        "Use a model that can be made to, or let the caller's tool_choice be auto.",
    ),
    "execution.empty_reply": ("The model replied with nothing", "Try again, or use another model."),
    "execution.output_truncated": (
        "The reply was too long",
        "Ask for less, or have an editor raise the model's limit.",
    ),
    "execution.model_refused": (
        "The model declined",
        "Try again without the part of the input that it objected to.",
    ),
    "execution.max_steps": ("The model never finished", LOOPING),
    "execution.max_tool_calls": ("The model made too many tool calls", LOOPING),
    "execution.repeated_tool_call": ("The model kept repeating a tool call", LOOPING),
    "execution.max_total_tokens": (
        "It used too many tokens",
        "Try again with a shorter input, or raise maxTotalTokens in the tool policy.",
    ),
    "execution.cancelled": ("It was cancelled", ""),
    "execution.duplicate": ("The same work was sent before", "The result is in the original."),
    "execution.internal_error": (
        "Greenroom itself failed",
        "Give this execution's id to whoever runs Greenroom, to find it in the worker's log.",
    ),
    "tool.confirmation_unavailable": (
        "A tool needed a confirmation",
        "Trying again won't help until an editor has changed the tool's permission.",
    ),
    "execution.worker_lost": (
        "It kept killing its worker",
        "Give this execution's id to whoever runs Greenroom. A worker may need more memory.",
    ),
    "mcp.authorization_required": (
        "An MCP server needs a new sign-in",
        "Trying again won't help until an editor has connected it, under MCP servers.",
    ),
    "mcp.unreachable": ("An MCP server stayed down", "Try again once it is back."),
    "policy.model_unpriced": ("The model has no price", OWNER),
    "policy": ("The project's policy stopped it", "No model was called. Try again once it allows."),
    "service.unavailable": (
        "A secret couldn't be opened",
        "Whoever runs Greenroom must give the workers the sealing keys. Then try again.",
    ),
}

# Limits whose cause lies in a tool call rather than in the last model call.
CAUSED_BY_TOOLS = {"execution.max_steps", "execution.max_tool_calls"}


def explain(code: str) -> Cause:
    known = CAUSES.get(code) or CAUSES.get(code.partition(".")[0])
    return Cause(code, *known) if known else Cause(code, f"It ended with {code}", "")


def opening_step(execution: Execution, steps: list[Step]) -> Step | None:
    """The step that holds the cause of a failure, else the one under way, else the last."""
    if not (code := execution.error_code):
        under_way = [step for step in steps if step.status == Step.Status.STARTED]
        return next(iter(under_way[:1] or steps[-1:]), None)
    work = [step for step in steps if step.type in (Step.Type.MODEL_ACTION, Step.Type.TOOL_CALL)]
    calls = [step for step in work if step.type == Step.Type.TOOL_CALL]
    suspects = [step for step in work if step.error_code in (code, "execution.ended")]
    if not suspects and code == "execution.repeated_tool_call":
        suspects = [step for step in calls if f" {step.name} " in execution.error_message]
    if not suspects and code in CAUSED_BY_TOOLS:
        suspects = [step for step in calls if step.error_code]
    if not suspects and not execution.redacted_at:
        suspects = work  # The cause is in what the last one said, for as long as that is kept.
    return next(reversed(suspects or steps), None)
