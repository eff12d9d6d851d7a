"""Makes every call to a model: under the cap, into the ledger, with secrets masked, and only once.

    client.structured(Prompt("read", system, text), Shape)         # a Struct; kept
    client.text(Prompt("ask", system, text), on_text=print)        # streamed prose; kept
    client.converse(Prompt("chat", system, text), history, tools)  # one turn of a tool loop

Each raises `ModelUnavailable`, or a subclass from `faults`, with a sentence for the user.
"""

import hashlib
import json
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wikitend.core.durable_store import Records
from wikitend.core.plain_text import well_formed
from wikitend.errors import ModelUnavailable, WikitendError
from wikitend.llm import transports
from wikitend.llm.endpoint import Endpoint
from wikitend.llm.faults import Invalid, TooLong, Unanswered, fault_of_ending
from wikitend.llm.ledger import Ledger
from wikitend.llm.request import (
    BYTES_PER_TOKEN,
    Json,
    ModelTool,
    Prompt,
    Reply,
    Request,
    Shape,
    ToolCall,
    ToolOffer,
    ToolResult,
    Turn,
    instructions,
    json_schema,
    size,
)
from wikitend.text.secrets import mask_secrets

OnText = Callable[[str], object]
CACHE_WRITE, CACHE_READ = 1.25, 0.1  # Times the price of input.
FEWEST_BYTES_PER_TOKEN = 1.5  # Reservations assume tables of figures.
MOST_PICTURE_TOKENS = 5_000
TEMPLATE_TOKENS = 1_000  # What a service adds to explain tools and formats.
HIGH_EFFORTS, HIGH_EFFORT_TOKENS = ("high", "xhigh", "max"), 64_000  # Their thinking needs this.
SPARE_TOKENS = 150  # Of the context, for the markers that a server puts around turns.
SHORTEST_REPLY_TOKENS = 300
MOST_TOOL_ROUNDS = 20


def _ignore(_: object) -> None:
    pass


class Client:
    """Asks one model on behalf of one vault, and stores the answers."""

    def __init__(self, root: Path, endpoint: Endpoint, daily_cap: float) -> None:
        self.root = root
        self.endpoint = endpoint
        self.ledger = Ledger(root, endpoint.model, daily_cap)
        self.answers: Records[Any] = Records(root, "answers", object)  # By `key`.
        # The keys of what must be asked in halves, so that finding that out is paid for once.
        self.too_long = Records(root, "too long", bool)
        self.answered_at = 0.0  # Monotonic. An answer ends a pause, whoever asked for it.
        self._locks: dict[str, threading.Lock] = {}

    @property
    def room(self) -> int:
        """Says how many bytes of prompt fit beside the reply. A local model has little room."""
        return self.endpoint.context_tokens * 2 // 3 * BYTES_PER_TOKEN

    def structured(
        self, prompt: Prompt, shape: type[Shape], check: Callable[[Shape], object] = _ignore
    ) -> Shape:
        """Returns the reply as `shape`, which needs required fields and lists in place of dicts.

        `check` may reject it with a ValueError that says why. The model is then asked once more.
        """
        key = self.key(prompt, shape)
        # Two copies of one source may be read at the same moment.
        with self._locks.setdefault(key, threading.Lock()):
            try:
                if (known := self.answers.get(key)) is not None:
                    return msgspec.convert(known, shape)
                try:
                    reply = self._answer(key, prompt, shape)
                    return self.accept(key, reply, shape, check)
                except Invalid as fault:
                    reply = self._answer_again(prompt, shape, fault)
                    return self.accept(key, reply, shape, check)
            finally:
                self._locks.pop(key, None)

    def structured_unless_too_long(
        self,
        prompt: Prompt,
        shape: type[Shape],
        check: Callable[[Shape], object] = _ignore,
        *,
        can_divide: bool,
        frame_bytes: int | None = None,
    ) -> Shape | None:
        """Asks as `structured` does, but returns None if the caller should ask in halves instead.

        That is when the question or its reply proves too long, now or at an earlier try. With
        `frame_bytes`, the size of what is sent besides the prompt, it is also measured first.
        """
        if not can_divide:
            return self.structured(prompt, shape, check)
        if frame_bytes is not None and size(prompt.system + prompt.text) + frame_bytes > self.room:
            return None
        if self.too_long.get(key := self.key(prompt, shape)):
            return None
        try:
            return self.structured(prompt, shape, check)
        except TooLong:
            self.too_long.put(key, True)
            return None

    def text(self, prompt: Prompt, on_text: OnText = _ignore) -> str:
        """Returns the reply as prose. `on_text` gets it as it comes, or whole if it was known."""
        key = self.key(prompt)
        if (known := self.answers.get(key)) is not None:
            on_text(known)
            return str(known)
        text = self._finished(self._answer(key, prompt, None, on_text))
        if not text.strip():
            raise Invalid(self.endpoint.who, "it is empty")
        self.answers.put(key, text)
        return text

    def converse(
        self,
        prompt: Prompt,
        history: list[Json],
        tools: Sequence[ModelTool[Any]],
        on_text: OnText = _ignore,
    ) -> str:
        """Says `prompt.text`, runs the tools that the model calls, and returns its last words.

        `history` starts empty and is extended by whole rounds, so a fault leaves it usable. Its
        oldest exchanges are left out of a request that they do not fit in. Keep `prompt.system`
        and `tools` the same throughout.
        """
        offers = tuple(ToolOffer(x.name, x.description, json_schema(x.arguments)) for x in tools)
        request = replace(self.request(prompt), tools=offers)
        turns = msgspec.convert(history, list[Turn])
        if not all(self.endpoint.transport in x.original for x in turns if x.role == "assistant"):
            turns = []  # Another service's turns mean nothing to this one.
        unsaid = list(request.turns)
        for _ in range(MOST_TOOL_ROUNDS):
            reply = self._call_with_history(prompt, request, turns + unsaid, on_text)
            text = self._finished(reply)
            if not (text or reply.calls):
                return text
            unsaid.append(Turn("assistant", original=reply.original))
            if reply.calls:
                share = self.room // 3 // len(reply.calls)
                results = tuple(_run_tool(tools, call, share) for call in reply.calls)
                unsaid.append(Turn("tools", results=results))
            history += msgspec.to_builtins(unsaid)
            turns, unsaid = turns + unsaid, []
            if not reply.calls:
                return text
            if text:
                on_text("\n")
        raise Unanswered(
            f"{self.endpoint.who} was stopped after {MOST_TOOL_ROUNDS} rounds of tools."
        )

    def try_out(self, prompt: Prompt, shape: type[Struct]) -> None:
        """Makes a call that proves the connection. No answer is looked up or kept."""
        self._checked(self._call(prompt, self.request(prompt, shape)), shape, _ignore)

    def key(self, prompt: Prompt, shape: type[Struct] | None = None) -> str:
        """Returns the key under which this model's answer to this question is stored."""
        form = shape and msgspec.json.schema(shape)
        pictures = [hashlib.sha256(picture.data).hexdigest() for picture in prompt.pictures]
        question = (self.endpoint.model, prompt.system, prompt.text, pictures, form)
        return hashlib.sha256(json.dumps(question).encode()).hexdigest()[:32]

    def request(self, prompt: Prompt, shape: type[Struct] | None = None) -> Request:
        """Turns a prompt into what is sent."""
        thinks_long = self.endpoint.effort in HIGH_EFFORTS
        text = f"{prompt.text}\n\n{prompt.hint}" if prompt.hint else prompt.text
        return Request(
            _outgoing(prompt.system),
            (Turn("user", _outgoing(text), prompt.pictures),),
            max(prompt.max_tokens, HIGH_EFFORT_TOKENS if thinks_long else 0),
            json_schema(shape) if shape else None,
            most_items=prompt.most_items,
        )

    def accept(
        self, key: str, reply: Reply, shape: type[Shape], check: Callable[[Shape], object]
    ) -> Shape:
        """Keeps a reply and returns it as `shape`, if it is whole and valid."""
        self.answers.put(key, answer := self._checked(reply, shape, check))
        return answer

    def most_dollars(self, request: Request) -> float:
        """Returns the most that a request can cost."""
        pictures = sum(len(turn.pictures) for turn in request.turns) * MOST_PICTURE_TOKENS
        tokens = request.text_bytes / FEWEST_BYTES_PER_TOKEN + pictures + TEMPLATE_TOKENS
        return self.endpoint.dollars(
            tokens * (CACHE_WRITE if request.tools else 1), request.max_tokens
        )

    def record_cost(
        self, entry: int, reply: Reply, request: Request | None = None, price_share: float = 1.0
    ) -> None:
        """Settles a ledger entry. A count that the server did not give is estimated."""
        used = reply.usage
        cached = used.cache_written + used.cache_read
        fresh = used.input or (request.text_bytes // BYTES_PER_TOKEN if request else 0)
        output = used.output or size(reply.text) // BYTES_PER_TOKEN
        weighted = fresh + used.cache_written * CACHE_WRITE + used.cache_read * CACHE_READ
        dollars = self.endpoint.dollars(weighted, output) * price_share
        self.ledger.settle(entry, dollars, fresh + cached, output)

    def _checked(self, reply: Reply, shape: type[Shape], check: Callable[[Shape], object]) -> Shape:
        try:
            answer = msgspec.convert(json_in(self._finished(reply)), shape, strict=False)
            check(answer)
            msgspec.json.encode(answer)  # JSON can spell half a character, which cannot be stored.
        except (ValueError, RecursionError) as error:
            not_json = isinstance(error, json.JSONDecodeError)
            problem = f"it is not JSON: {error}" if not_json else str(error)
            raise Invalid(self.endpoint.who, problem) from error
        return answer

    def _finished(self, reply: Reply) -> str:
        if reply.ending != "finished":
            raise fault_of_ending(self.endpoint.who, reply.ending)
        return reply.text

    def _answer(
        self, key: str, prompt: Prompt, shape: type[Struct] | None, on_text: OnText = _ignore
    ) -> Reply:
        """Gets an answer that is not known yet. The agent's client does this in its own way."""
        return self._call(prompt, self.request(prompt, shape), on_text)

    def _answer_again(self, prompt: Prompt, shape: type[Struct], fault: Invalid) -> Reply:
        prompt = replace(prompt, text=f"{prompt.text}\n\n{instructions('again')} {fault.problem}")
        return self._call(prompt, self.request(prompt, shape))

    def _call_with_history(
        self, prompt: Prompt, request: Request, turns: list[Turn], on_text: OnText
    ) -> Reply:
        """Leaves out the oldest exchanges until the rest fit."""
        *earlier, latest = (at for at, turn in enumerate(turns) if turn.role == "user")
        for start in earlier:
            shortened = replace(request, turns=tuple(turns[start:]))
            try:
                if shortened.text_bytes <= self.room:
                    return self._call(prompt, shortened, on_text)
            except TooLong:  # The server's context is smaller than the settings say.
                pass
        return self._call(prompt, replace(request, turns=tuple(turns[latest:])), on_text)

    def _call(self, prompt: Prompt, request: Request, on_text: OnText = _ignore) -> Reply:
        # Some servers would cut an overlong request without a word.
        used = request.text_bytes // BYTES_PER_TOKEN + SPARE_TOKENS
        left = self.endpoint.context_tokens - used
        if left < SHORTEST_REPLY_TOKENS:
            raise TooLong(
                f"{self.endpoint.who} cannot take a request this long; raise its context size, "
                "and `context_tokens` in your settings with it."
            )
        request = replace(request, max_tokens=min(request.max_tokens, left))
        entry = self.ledger.reserve(self.most_dollars(request), prompt.purpose, prompt.source)
        reply = Reply("", "broken")
        try:
            for piece in transports.send(self.endpoint, request):
                if isinstance(piece, Reply):
                    reply = piece
                else:
                    reply = Reply(reply.text + piece, "broken")
                    on_text(piece)
        except ModelUnavailable:
            self.ledger.release(entry)
            raise
        finally:
            self.record_cost(entry, reply, request)  # A released entry stays gone.
        self.answered_at = time.monotonic()
        return reply


def json_in(text: str) -> object:
    """Returns the JSON object in a reply, which may have thinking, words or a fence around it."""
    if not text.lstrip().startswith("{"):
        text = text.split("</think>", 1)[-1]
    return json.JSONDecoder(strict=False).raw_decode(text, max(text.find("{"), 0))[0]


def _outgoing(text: str) -> str:
    return mask_secrets(well_formed(text))


def _run_tool(tools: Sequence[ModelTool[Any]], call: ToolCall, most_bytes: int) -> ToolResult:
    tool = next((tool for tool in tools if tool.name == call.name), None)
    try:
        if tool is None:
            raise WikitendError(f"There is no tool named {call.name}.")
        arguments = msgspec.convert(call.arguments, tool.arguments, strict=False)
        text, failed = tool.run(arguments), False
    except (WikitendError, msgspec.ValidationError) as error:
        text, failed = str(error), True
    if size(text := _outgoing(text)) > most_bytes:
        text = text.encode()[:most_bytes].decode(errors="ignore") + " [The rest does not fit.]"
    return ToolResult(call.id, text or "Done.", failed)
