"""The protocol between wikitend and any model: a `Request` goes out, and a `Reply` comes back."""

import json
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any, Generic, Literal, TypeVar

import msgspec
from msgspec import Struct

from wikitend.core.document import Picture

Json = dict[str, Any]
Shape = TypeVar("Shape", bound=Struct)
Ending = Literal["finished", "cut off", "refused", "broken", "overloaded", "unusable"]

BYTES_PER_TOKEN = 3  # Typical of UTF-8 text in any script.


class Prompt(Struct, frozen=True):
    """What a feature asks. Vault text in it must come from the gate; the client masks secrets."""

    purpose: str  # One word for the ledger, such as read, reconcile, ask or chat.
    system: str
    text: str
    pictures: tuple[Picture, ...] = ()
    source: str = ""  # The file that the cost is put down to.
    max_tokens: int = 8_000  # Thinking counts too.
    most_items: int = 0  # If given, no list in the reply needs more. A small model may not stop.
    hint: str = ""  # Sent after the text. An answer stays good when this changes.


class ModelTool(Struct, Generic[Shape], frozen=True):
    """A function that a model may call. A WikitendError from `run` is shown to the model."""

    name: str
    description: str
    arguments: type[Shape]
    run: Callable[[Shape], str]


class ToolOffer(Struct, frozen=True):
    name: str
    description: str
    schema: Json


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: Any


class ToolResult(Struct, frozen=True):
    call_id: str
    text: str
    failed: bool


class Turn(Struct, frozen=True, omit_defaults=True):
    """One step of a conversation: the user's words, the model's, or the results of its tools."""

    role: Literal["user", "assistant", "tools"]
    text: str = ""
    pictures: tuple[Picture, ...] = ()
    results: tuple[ToolResult, ...] = ()
    # By transport, the model's turn as it came. Services want signed thinking back unchanged.
    original: dict[str, Json] = {}


class Request(Struct, frozen=True):
    """One call, as every transport gets it."""

    system: str
    turns: tuple[Turn, ...]
    max_tokens: int
    schema: Json | None = None  # The JSON schema of the reply, unless it is prose.
    tools: tuple[ToolOffer, ...] = ()
    most_items: int = 0  # As in `Prompt`.

    @property
    def system_with_schema(self) -> str:
        """Returns the system prompt with the schema added, since some servers drop the schema."""
        if self.schema is None:
            return self.system
        schema = json.dumps(self.schema, separators=(",", ":"))
        return f"{self.system}\n\n{instructions('json')}\n{schema}"

    @property
    def text_bytes(self) -> int:
        """Counts the bytes that the model must read, apart from pictures."""
        turns = [turn.original or (turn.text, turn.results) for turn in self.turns]
        return size(self.system_with_schema) + len(msgspec.json.encode((turns, self.tools)))


class Usage(Struct, frozen=True):
    """Tokens. A count that the server did not give is 0."""

    input: int = 0
    output: int = 0
    cache_written: int = 0
    cache_read: int = 0


class Reply(Struct, frozen=True):
    text: str
    ending: Ending = "finished"
    usage: Usage = Usage()
    calls: tuple[ToolCall, ...] = ()
    original: dict[str, Json] = {}  # As in `Turn`.


@cache
def instructions(name: str) -> str:
    """Returns the text of `prompts/NAME.md`."""
    return files(__package__).joinpath("prompts", f"{name}.md").read_text(encoding="utf-8").strip()


def tagged(tag: str, text: str) -> str:
    """Wraps text in an XML tag, to set it apart from instructions. It cannot close that tag."""
    return f"<{tag}>\n{text.replace(f'</{tag}', f'< /{tag}')}\n</{tag}>"


def with_conventions(system: str, conventions: str) -> str:
    """Adds the user's conventions, which are the vault's `CLAUDE.md`, to a system prompt."""
    return f"{system}\n\n{tagged('conventions', conventions)}" if conventions.strip() else system


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def json_schema(shape: type[Struct]) -> Json:
    """Returns a schema in the plain form that all servers take: no references or open objects."""
    whole = msgspec.json.schema(shape)
    definitions = whole.pop("$defs")

    def inlined(schema: Json) -> Json:
        if name := schema.get("$ref", "").rpartition("/")[2]:
            schema = definitions[name] | schema
        schema = {key: value for key, value in schema.items() if key not in ("$ref", "title")}
        if "properties" in schema:
            fields = {name: inlined(field) for name, field in schema["properties"].items()}
            schema |= {"properties": fields, "additionalProperties": False}
        if "items" in schema:
            schema["items"] = inlined(schema["items"])
        if "anyOf" in schema:
            schema["anyOf"] = list(map(inlined, schema["anyOf"]))
        if "enum" in schema and all(isinstance(each, str) for each in schema["enum"]):
            schema["type"] = "string"
        return schema

    return inlined(whole)
