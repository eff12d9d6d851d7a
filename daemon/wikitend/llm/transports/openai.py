"""Chat Completions, as OpenAI, OpenRouter, Gemini, DeepSeek and local servers offer it."""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx2
import openai
from openai.types import CompletionUsage
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from wikitend.errors import ModelUnavailable
from wikitend.llm.endpoint import Endpoint
from wikitend.llm.faults import TooLong, fault_of_connection, fault_of_ending, fault_of_error
from wikitend.llm.keys import read_server_key
from wikitend.llm.request import Ending, Json, Reply, Request, ToolCall, Turn, Usage
from wikitend.llm.transports.http_client import http_client

LOCAL_TEMPERATURE = 0.2  # Local servers default to 0.8, at which small models stray from the text.
LOCAL_MOST_ITEMS = 16  # In a list, since a small model may repeat itself until it is cut off.
LOCAL_LONGEST_TEXT = 1500  # Likewise, in characters.
SMALL_MAX_TOKENS = 8_000
_ERRORS = (openai.OpenAIError, httpx2.HTTPError, json.JSONDecodeError)
_ENDINGS: dict[str | None, Ending] = {
    "length": "cut off",
    "content_filter": "refused",
    "insufficient_system_resource": "overloaded",  # DeepSeek's.
    "error": "broken",  # OpenRouter's.
    None: "broken",
}


def send(endpoint: Endpoint, request: Request) -> Iterator[str | Reply]:
    with _connected(endpoint) as sdk:
        answer = _create(sdk, endpoint, _parameters(endpoint, request))
        if isinstance(answer, openai.Stream):
            with answer:
                yield from _streamed(answer)
        elif getattr(answer, "choices", None):
            reply = _whole(answer)
            yield from filter(None, [reply.text])
            yield reply
        else:
            raise fault_of_ending(endpoint.who, "broken")


def list_models(endpoint: Endpoint) -> dict[str, Json]:
    """Returns what the server tells of each of its models, by the model's name."""
    with _connected(endpoint) as sdk:
        listed = sdk.get("/models", cast_to=object, options={"timeout": 20})
    models = listed.get("data") if isinstance(listed, dict) else None
    return {x["id"]: x for x in models or () if isinstance(x, dict) and "id" in x}


@contextmanager
def _connected(endpoint: Endpoint) -> Iterator[openai.OpenAI]:
    """Gives the SDK's client, which never retries, and turns its errors into our faults."""
    http = http_client(endpoint, only_key=endpoint.trial_key or read_server_key(endpoint.url))
    try:
        with openai.OpenAI(
            api_key="none",  # The HTTP client puts the real one in.
            base_url=endpoint.url,
            http_client=http,
            timeout=http.timeout,
            max_retries=0,
        ) as sdk:
            yield sdk
    except _ERRORS as error:
        raise _fault(endpoint.who, error) from error


def _fault(who: str, error: Exception) -> ModelUnavailable:
    if isinstance(error, openai.APIConnectionError):
        return fault_of_connection(who, isinstance(error, openai.APITimeoutError))
    if not isinstance(error, openai.APIError):
        return fault_of_ending(who, "broken")
    message = str(error.body.get("message") if isinstance(error.body, dict) else error.body)
    code = f"{error.type} {error.code}"
    if isinstance(error, openai.APIStatusError):
        return fault_of_error(who, error.status_code, message, code, error.response.headers)
    # An error that opens a stream has its status as its code, if it has one.
    status = int(error.code) if error.code and error.code.isdecimal() else 500
    return fault_of_error(who, status, message, code)


def _create(sdk: openai.OpenAI, endpoint: Endpoint, parameters: Json) -> Any:
    """Makes the call. Servers differ in their parameters, and name one that they reject."""
    changes = ["response_format", "reasoning_effort", "max_tokens", "stream_options"]
    while True:
        try:
            return sdk.chat.completions.create(**parameters)
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            named = next((name for name in changes if name in str(error.body)), None)
            if not named or isinstance(_fault(endpoint.who, error), TooLong):
                raise
            changes.remove(named)
            was = parameters.pop(named, None)
            if named == "response_format":  # DeepSeek has no schemas, but promises JSON.
                parameters[named] = {"type": "json_object"}
            elif named == "max_tokens" and "max_completion_tokens" in str(error.body):
                parameters["max_completion_tokens"] = was
            elif named == "max_tokens":
                parameters[named] = min(was, SMALL_MAX_TOKENS)
            elif named == "reasoning_effort" and "tools" in parameters and was != "none":
                parameters[named] = "none"  # Some of OpenAI's models use tools only so.


def _streamed(chunks: Iterator[ChatCompletionChunk]) -> Iterator[str | Reply]:
    text, usage, begun = "", Usage(), False
    ending: Ending = "broken"
    refused = False
    try:
        for chunk in chunks:
            begun = True
            usage = _usage(chunk.usage) if chunk.usage else usage
            for choice in chunk.choices or ():
                refused |= bool(choice.delta and choice.delta.refusal)
                if choice.finish_reason:
                    ending = _ENDINGS.get(choice.finish_reason, "finished")
                if choice.delta and choice.delta.content:
                    text += choice.delta.content
                    yield choice.delta.content
    except _ERRORS:
        if not begun:
            raise
        ending = "broken"
    yield Reply(text, "refused" if refused else ending, usage)


def _whole(completion: ChatCompletion) -> Reply:
    choice = completion.choices[0]
    message = choice.message
    calls = []
    for call in message.tool_calls or ():
        if call.type != "custom":
            arguments: object = call.function.arguments
            with suppress(ValueError):  # The model is then told what is wrong with them.
                arguments = json.loads(call.function.arguments or "{}")
            calls.append(ToolCall(call.id, call.function.name, arguments))
    return Reply(
        message.content or "",
        "refused" if message.refusal else _ENDINGS.get(choice.finish_reason, "finished"),
        _usage(completion.usage) if completion.usage else Usage(),
        tuple(calls),
        {"openai": message.to_dict(exclude_none=True, warnings=False)},
    )


def _usage(used: CompletionUsage) -> Usage:
    """Counts cached input at the full price, and thinking that only the total shows as output."""
    prompt = used.prompt_tokens or 0
    return Usage(prompt, max(used.completion_tokens or 0, (used.total_tokens or 0) - prompt))


def _parameters(endpoint: Endpoint, request: Request) -> Json:
    messages = [message for turn in request.turns for message in _messages(turn)]
    parameters: Json = {
        "model": endpoint.model,
        "max_tokens": request.max_tokens,
        "messages": [{"role": "system", "content": request.system_with_schema}, *messages],
    }
    if request.schema:
        most_items = (request.most_items or LOCAL_MOST_ITEMS) if endpoint.local else 0
        schema = {"name": "reply", "strict": True, "schema": _strict(request.schema, most_items)}
        parameters["response_format"] = {"type": "json_schema", "json_schema": schema}
    if request.tools:
        # Not streamed: Gemini and DeepSeek want their turn back whole, with fields of their own.
        parameters["tools"] = [
            {
                "type": "function",
                "function": {"name": x.name, "description": x.description, "parameters": x.schema},
            }
            for x in request.tools
        ]
    else:
        parameters |= {"stream": True, "stream_options": {"include_usage": True}}
    if endpoint.effort:
        parameters["reasoning_effort"] = endpoint.effort
    if endpoint.local:
        parameters["temperature"] = LOCAL_TEMPERATURE
    if endpoint.local and endpoint.effort == "none":  # As llama.cpp is told not to think.
        parameters["extra_body"] = {"chat_template_kwargs": {"enable_thinking": False}}
    return parameters


def _strict(schema: Json, most_items: int) -> Json:
    """Makes every field required, as strict mode demands, and bounds lengths if asked to."""
    schema = {key: value for key, value in schema.items() if key != "default"}
    if "properties" in schema:
        fields = {name: _strict(x, most_items) for name, x in schema["properties"].items()}
        schema |= {"properties": fields, "required": list(fields)}
    if "items" in schema:
        schema["items"] = _strict(schema["items"], most_items)
        if most_items:
            schema["maxItems"] = min(schema.get("maxItems", most_items), most_items)
    if most_items and schema.get("type") == "string" and "enum" not in schema:
        schema["maxLength"] = LOCAL_LONGEST_TEXT
    return schema


def _messages(turn: Turn) -> list[Json]:
    if original := turn.original.get("openai"):
        return [original]
    if turn.results:
        return [
            {"role": "tool", "tool_call_id": x.call_id, "content": x.text} for x in turn.results
        ]
    content: list[Json] = []
    for picture in turn.pictures:
        if picture.page is not None:
            content.append({"type": "text", "text": f"Page {picture.page}:"})
        url = f"data:{picture.media_type};base64,{base64.b64encode(picture.data).decode()}"
        content.append({"type": "image_url", "image_url": {"url": url}})
    text = {"type": "text", "text": turn.text}
    return [{"role": "user", "content": [*content, text] if content else turn.text}]
