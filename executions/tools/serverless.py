"""Serverless tools, each under its own name. Only an API's GET or HEAD is taken for read-only."""

from agents.resources.serverless_tools.calling import Answer, call_api, post, secrets_of
from agents.resources.serverless_tools.models import ServerlessTool
from console.db.threads import in_thread
from executions.models.failures import Failure
from executions.tools.base import Call, Tool, ToolContext


async def offer(context: ToolContext) -> list[Tool]:
    if not (config := context.plan.config) or not config.serverless_tools:
        return []
    chosen = ServerlessTool.objects.filter(
        project=context.execution.project_id, pk__in=config.serverless_tools
    ).order_by("pk")
    found = await in_thread(lambda: list(chosen))
    context.missing += [_archived(function) for function in found if function.archived_at]
    return [_tool(context, function) for function in found if not function.archived_at]


def _archived(function: ServerlessTool) -> Failure:
    message = f"The serverless tool {function.name} is missing: it was archived."
    return Failure("serverless_tool.archived", message)


def _tool(context: ToolContext, function: ServerlessTool) -> Tool:
    operation = function.operation

    async def call_function(call: Call) -> Answer:
        if not (secrets := await in_thread(secrets_of, function)):  # Archiving wipes them.
            raise _archived(function)
        context.masker.learn(secrets)
        return await post(
            function,
            secrets,
            call.arguments,
            timeout=call.timeout,
            execution_id=context.execution.id,
            session_id=context.execution.session_id,
            credentials=context.credentials(),
        )

    async def call_operation(call: Call) -> Answer:
        assert operation
        live = ServerlessTool.objects.filter(pk=function.pk, archived_at=None)
        if not await in_thread(live.exists):
            raise _archived(function)
        credentials = context.credentials()
        return await call_api(
            operation, function.url, call.arguments, timeout=call.timeout, credentials=credentials
        )

    async def run(call: Call) -> str:
        answer = await (call_operation if operation else call_function)(call)
        if answer.failure:
            raise Failure("tool.http_error", answer.failure, answer.text)
        return answer.text

    return Tool(
        name=function.name,
        origin=function.tool_origin,
        description=function.description,
        schema=function.input_schema,
        run=run,
        read_only=bool(operation and operation.only_reads),
    )
