import openai
import pytest

HI = [{"role": "user", "content": "Hi"}]
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = [{"type": "function", "function": {"name": "weather", "parameters": CITY}}]

both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


def base_url(api, live_server):
    return f"{live_server.url}{api.prefix}/openai"


def complete_chat(api, live_server, body):
    with openai.OpenAI(base_url=base_url(api, live_server), api_key=api.token) as client:
        return client.chat.completions.create(**body).model_dump(exclude_none=True)


def ask(client, agent, messages=HI, *, stream=False, **options):
    """The completion, which the client puts together itself if it was streamed."""
    options |= {"model": agent["id"] if isinstance(agent, dict) else agent, "messages": messages}
    if not stream:
        return client.chat.completions.create(**options)
    from openai.lib.streaming.chat import ChatCompletionStreamState

    state = ChatCompletionStreamState()
    usage = {"include_usage": True}
    for chunk in client.chat.completions.create(**options, stream=True, stream_options=usage):
        state.handle_chunk(chunk)
    return state.current_completion_snapshot


def answered(messages, completion, result="Sunny"):
    """The conversation, with the completion's calls and a result for each."""
    said = completion.choices[0].message
    results = [{"role": "tool", "tool_call_id": c.id, "content": result} for c in said.tool_calls]
    return [*messages, said.model_dump(exclude_none=True), *results]
