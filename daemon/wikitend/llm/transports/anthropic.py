"""Anthropic's Messages API, which Ollama and llama.cpp serve too, and its Message Batches."""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast

import anthropic
import httpx2
from anthropic.types import Message
from anthropic.types.messages import MessageBatchResult

from wikitend.errors import ModelUnavailable
from wikitend.llm.endpoint import Endpoint
from wikitend.llm.faults import (
    AccountBlocked,
    Interrupted,
    fault_of_connection,
    fault_of_ending,
    fault_of_error,
)
from wikitend.llm.keys import read_key
from wikitend.llm.request import Ending, Json, Reply, Request, ToolCall, Turn, Usage
from wikitend.llm.transports.http_client import http_client

CLOCK_SLACK_SECONDS = 600
_ERRORS = (anthropic.AnthropicError, httpx2.HTTPError, json.JSONDecodeError)
_ENDINGS: dict[str | None, Ending] = {
    "end_turn": "finished",
    "tool_use": "finished",
    "max_tokens": "cut off",
    "model_context_window_exceeded": "cut off",
    "refusal": "refused",
    None: "broken",  # A stream that closes early raises nothing.
}


def send(endpoint: Endpoint, request: Request) -> Iterator[str | Reply]:
    """Sends one request, and yields the reply's text as it comes, then the whole reply."""
    message, ending = None, None
    with connected(endpoint) as sdk:
        try:
            with sdk.messages.stream(**_parameters(endpoint, request)) as stream:
                for event in stream:
                    message = stream.current_message_snapshot
                    if event.type == "text":
                        yield event.text
        except _ERRORS as error:
            if message is None:
                raise
            ending = "overloaded" if getattr(error, "type", "") == "overloaded_error" else "broken"
    if message is None:
        raise fault_of_ending(endpoint.who, "broken")
    yield _reply(message, cast(Ending | None, ending))


def create_batch(endpoint: Endpoint, requests: dict[str, Request]) -> str:
    """Sends requests, each under its own id, and returns the batch's id."""
    listed = [{"custom_id": key, "params": _parameters(endpoint, x)} for key, x in requests.items()]
    with connected(endpoint) as sdk:
        return sdk.messages.batches.create(requests=cast(Any, listed)).id


def find_batch(endpoint: Endpoint, made: float, count: int) -> str:
    """Returns the id of a batch of this size made at about this time, or "".

    A wrong match is harmless, since none of its requests' ids would be ours.
    """
    with connected(endpoint) as sdk:
        for found in sdk.messages.batches.list(limit=100).data:  # Newest first.
            counts = cast(dict[str, int], found.request_counts.to_dict())
            near = abs(found.created_at.timestamp() - made) < CLOCK_SLACK_SECONDS
            if near and sum(counts.values()) == count:
                return found.id
    return ""


def batch_results(endpoint: Endpoint, batch_id: str) -> dict[str, Reply | ModelUnavailable] | None:
    """Returns each request's outcome, or None while the batch is running.

    There are none if the batch was archived, as it is after 29 days, or is another account's.
    """
    with connected(endpoint) as sdk, suppress(anthropic.NotFoundError):
        batch = sdk.messages.batches.retrieve(batch_id)
        if batch.processing_status != "ended":
            return None
        if batch.results_url and not batch.archived_at:
            results = sdk.messages.batches.results(batch_id)
            return {each.custom_id: _outcome(endpoint, each.result) for each in results}
    return {}


@contextmanager
def connected(endpoint: Endpoint) -> Iterator[anthropic.Anthropic]:
    """Gives the SDK's client, and turns its errors into our faults.

    The SDK must not retry, since its waits would block a thread past a shutdown.
    """
    workspace = {"anthropic-workspace-id": endpoint.workspace_id} if endpoint.workspace_id else {}
    key = "none" if endpoint.local else endpoint.trial_key or read_key()
    http = http_client(endpoint, "" if endpoint.local else None)
    try:
        with anthropic.Anthropic(
            api_key=key,
            base_url=endpoint.url or None,
            default_headers=workspace,
            http_client=http,
            timeout=http.timeout,
            max_retries=0,
        ) as sdk:
            yield sdk
    except _ERRORS as error:
        raise _fault(endpoint.who, error) from error


def _fault(who: str, error: Exception) -> ModelUnavailable:
    if isinstance(error, anthropic.APIConnectionError):
        return fault_of_connection(who, isinstance(error, anthropic.APITimeoutError))
    if not isinstance(error, anthropic.APIStatusError):
        return fault_of_ending(who, "broken")
    message, code = str(error.api_message or error.body), f"{error.type} {error.error_code}"
    return fault_of_error(who, error.status_code, message, code, error.response.headers)


def _outcome(endpoint: Endpoint, result: MessageBatchResult) -> Reply | ModelUnavailable:
    if result.type == "succeeded":
        return _reply(result.message)
    if result.type == "errored":
        error = result.error.error
        fault = fault_of_error(endpoint.who, 400, error.message, error.to_json())
        if isinstance(fault, AccountBlocked):
            return fault
    return Interrupted("Claude left it out of a batch.")


def _reply(message: Message, ending: Ending | None = None) -> Reply:
    used, blocks = message.usage, message.content
    ending = ending or _ENDINGS.get(message.stop_reason, "unusable")
    content = [block.to_dict(exclude_none=True) for block in blocks]
    return Reply(
        "".join(block.text for block in blocks if block.type == "text"),
        ending,
        Usage(
            used.input_tokens or 0,
            (used.output_tokens or 0) if message.stop_reason else 0,  # The count comes last.
            used.cache_creation_input_tokens or 0,
            used.cache_read_input_tokens or 0,
        ),
        tuple(ToolCall(x.id, x.name, x.input) for x in blocks if x.type == "tool_use"),
        {"anthropic": {"role": "assistant", "content": content}},
    )


def _parameters(endpoint: Endpoint, request: Request) -> Json:
    parameters: Json = {
        "model": endpoint.model,
        "max_tokens": request.max_tokens,
        # Local servers ignore the format below.
        "system": request.system_with_schema if endpoint.local else request.system,
        "messages": list(map(_message, request.turns)),
    }
    output: Json = {"effort": endpoint.effort} if endpoint.effort else {}
    if request.schema:
        schema = anthropic.transform_schema(request.schema)
        output["format"] = {"type": "json_schema", "schema": schema}
    if output:
        parameters["output_config"] = output
    if request.tools:
        parameters["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
            for tool in request.tools
        ]
    if endpoint.local:  # Thinking would fill a small context, and Ollama has it on unless told.
        parameters["thinking"] = {"type": "disabled"}
    elif request.tools:  # Only a conversation sends the same opening again.
        parameters["cache_control"] = {"type": "ephemeral"}
    return parameters


def _message(turn: Turn) -> Json:
    if original := turn.original.get("anthropic"):
        return original
    content: list[Json] = [
        {"type": "tool_result", "tool_use_id": x.call_id, "content": x.text, "is_error": x.failed}
        for x in turn.results
    ]
    for picture in turn.pictures:
        if picture.page is not None:
            content.append({"type": "text", "text": f"Page {picture.page}:"})
        data = base64.b64encode(picture.data).decode()
        image = {"type": "base64", "media_type": picture.media_type, "data": data}
        content.append({"type": "image", "source": image})
    if turn.text:
        content.append({"type": "text", "text": turn.text})
    return {"role": "user", "content": content}
