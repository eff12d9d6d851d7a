"""Runs one turn of a conversation in which a model works on the wiki through tools."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from wikitend.app.ask import ask
from wikitend.app.recall import briefing
from wikitend.app.remember import remember
from wikitend.app.workspace import Workspace
from wikitend.core.results import Conversation
from wikitend.errors import UsageError
from wikitend.llm.request import ModelTool, Prompt, instructions, tagged, with_conventions

MEMORY_CHARACTERS = 8_000
_TOLD_TO_REMEMBER = re.compile(r"remember(?: that\b|:|\b)\s*(.+)", re.IGNORECASE | re.DOTALL)


def chat(
    ws: Workspace,
    message: str,
    conversation: Conversation | None,
    tools: Sequence[ModelTool[Any]],
    on_text: Callable[[str], object] | None = None,
) -> Conversation:
    """Answers one message. With no model, it is remembered if it says so, and else looked up."""
    if not message.strip():
        raise UsageError("There is no message; type one.")
    conversation = conversation or Conversation()
    on_text = on_text or (lambda _: None)
    if not ws.model:
        on_text(reply := _without_model(ws, message.strip()))
        return Conversation(reply)
    client = ws.model.client
    system = conversation.system or _system(ws, min(MEMORY_CHARACTERS, client.room // 4))
    history = list(conversation.history)
    reply = client.converse(Prompt("chat", system, message), history, tools, on_text)
    return Conversation(reply, system, tuple(history))


def _without_model(ws: Workspace, message: str) -> str:
    if not (told := _TOLD_TO_REMEMBER.match(message)):
        return ask(ws, message, file=False).text
    kept = remember(ws, told[1])
    conflicts = "".join(f"\nIt conflicts with: {rival.quote}" for rival in kept.conflicts)
    return f"Remembered in {kept.path}.{conflicts}"


def _system(ws: Workspace, characters: int) -> str:
    memories = tagged("memories", briefing(ws).text[:characters])
    system = with_conventions(instructions("chat"), ws.gate.schema())
    return f"{system}\n\n{memories}\n\nToday is {ws.now().date()}."
