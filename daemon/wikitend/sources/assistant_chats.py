"""Reads chats with an assistant: Claude Code's sessions, and Claude's and ChatGPT's exports."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from msgspec.structs import replace

from wikitend.core.document import Block
from wikitend.core.plain_text import well_formed
from wikitend.errors import Unreadable
from wikitend.markdown.syntax import CODE
from wikitend.sources.content import Content, decode, open_archive
from wikitend.sources.markdown import markdown_blocks
from wikitend.sources.running_text import squeeze
from wikitend.sources.timed_text import read_messages
from wikitend.text.secrets import has_secret

_NO_CHAT = (
    "It is no chat saved by Claude Code, Claude or ChatGPT; save its text as Markdown or CSV."
)
_ONLY_LINKS = (
    "It only lists the parts of a Claude export; download the conversations from the link in it, "
    "and add that file."
)
# ChatGPT's mark for a name or a link, which shows the second string or the title inside it.
_ENTITY = re.compile(
    r'\ue200(?:\w*entity|product)\ue202\["[^"]*", ?("(?:[^"\\]|\\.)*")[^\ue201]{0,2000}\ue201'
    r"|\ue200(?:url|link_title|video)\ue202([^\ue201\ue202]{0,300})[^\ue201]{0,2000}\ue201"
)
_TEX = re.compile(rf"({CODE})|\\\( ?(.{{1,500}}?) ?\\\)|\\\[(.{{1,2000}}?)\\\]", re.S)
_CONVERSATIONS = re.compile(r"(?:^|/)conversations[-\d]*\.json$")
_NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_CHATGPT_SPEAKERS = {"user": "User", "assistant": "ChatGPT"}
# What the program, not the person, put in a message; and ChatGPT's citation marks.
_INJECTED = re.compile(
    r"<(system-reminder|(?:local-)?command-\w+|ide_\w+|bash-\w+|task-notification)>.*?(?:</\1>|\Z)"
    r"|^\[Request interrupted.*|\ue200[^\ue201]{0,5000}\ue201|[\ue203-\ue206]"
    r"|【\d[^】]{0,80}†[^】]{0,200}】",
    re.S,
)


class ChatTurn(NamedTuple):
    speaker: str
    text: str
    time: str


class Chat(NamedTuple):
    title: str
    started: str
    turns: list[ChatTurn]


def read_session(data: bytes) -> Content:
    text = decode(data)
    title, turns = "", []
    for record in _records(text):
        named = record.get("customTitle") or record.get("aiTitle") or record.get("summary")
        title = named if isinstance(named, str) else title
        if not any(map(record.get, _NOT_SAID)) and (turn := _session_turn(record)):
            turns.append(turn)
    return _content([Chat(title, turns[0].time if turns else "", turns)], text)


def _session_turn(record: dict[str, Any]) -> ChatTurn | None:
    time = _time(record.get("timestamp"))
    match record:
        case {"type": "user" | "assistant" as role, "message": {"content": said}}:
            return ChatTurn("User" if role == "user" else "Claude", _text(said), time)
        # What the user typed while Claude was working.
        case {"attachment": {"type": "queued_command", "prompt": said} as queued}:
            if queued.get("commandMode", "prompt") == "prompt":
                return ChatTurn("User", _text(said), time)
    return None


def _time(stamp: object) -> str:
    """Returns a time to the minute, from ISO text or from seconds since 1970."""
    if isinstance(stamp, int | float):
        stamp = datetime.fromtimestamp(stamp, UTC).isoformat()
    found = re.match(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d)?", stamp) if isinstance(stamp, str) else None
    return found[0] if found else ""


def _records(text: str) -> Iterator[dict[str, Any]]:
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        try:
            record = json.loads(line) if line.strip() else None
        except ValueError as error:
            if number == len(lines):
                return  # A session that is still being written.
            raise Unreadable(f"Its line {number} is not JSON; copy the session again.") from error
        if isinstance(record, dict):
            yield record


def read_export(data: bytes) -> Content:
    return _exported([decode(data)])


def read_zipped_export(data: bytes) -> Content:
    archive = open_archive(data)
    names = list(filter(_CONVERSATIONS.search, archive.namelist()))
    texts = [
        name for name in archive.namelist() if re.search(r"(?i)(?:_chat|whatsapp[^/]*)\.txt$", name)
    ]
    if texts and not names and (messages := read_messages(decode(archive.read(texts[0])))):
        return messages
    if not names:
        raise Unreadable("It is an archive, and no chat export; unpack it into the folder.")
    return _exported([decode(archive.read(name)) for name in sorted(names)])


def _exported(files: list[str]) -> Content:
    saved = [each for text in files for each in _conversations(text) if isinstance(each, dict)]
    chats = [_claude(each) for each in saved if "chat_messages" in each]
    chats += [_chatgpt(each) for each in saved if "mapping" in each]
    if not chats and any("data_files" in each for each in saved):
        raise Unreadable(_ONLY_LINKS)
    return _content(chats, "\n".join(files))


def _conversations(text: str) -> list[object]:
    try:
        export = json.loads(text)
    except json.JSONDecodeError as error:
        raise Unreadable(f"Its line {error.lineno} is not JSON; export the chat again.") from error
    return export if isinstance(export, list) else [export]


def _claude(saved: dict[str, Any]) -> Chat:
    messages = saved["chat_messages"]
    by_id = {message.get("uuid"): message for message in messages}
    if messages and messages[-1].get("parent_message_uuid") in by_id.keys() - {None}:
        # A message that was edited or retried starts a branch. The last one was on screen.
        branch = [messages[-1]]
        while parent := by_id.pop(branch[-1].get("parent_message_uuid"), None):
            branch.append(parent)
        messages = branch[::-1]
    turns = [
        ChatTurn(
            "User" if message.get("sender") == "human" else "Claude",
            _text(message.get("content") or message.get("text")),
            _time(message.get("created_at")),
        )
        for message in messages
    ]
    return Chat(saved.get("name") or "", _time(saved.get("created_at")), turns)


def _chatgpt(saved: dict[str, Any]) -> Chat:
    """Follows the branch of the tree of messages that was on screen."""
    nodes, turns = dict(saved["mapping"]), []
    at = saved.get("current_node") or next(reversed(nodes), None)
    while node := nodes.pop(at, None):
        message = node.get("message") or {}
        speaker = _CHATGPT_SPEAKERS.get(message.get("author", {}).get("role"))
        hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        if speaker and not hidden and message.get("recipient", "all") == "all":
            text = _TEX.sub(_in_dollars, _text(message["content"].get("parts")))
            turns.append(ChatTurn(speaker, text, _time(message.get("create_time"))))
        at = node.get("parent")
    return Chat(saved.get("title") or "", _time(saved.get("create_time")), turns[::-1])


def _in_dollars(found: re.Match[str]) -> str:
    """Rewrites ChatGPT's formulas as Markdown's, and passes over code."""
    code, inline, display = found.groups()
    return code or (f"${inline}$" if inline else f"$${display}$$")


def _shown(entity: re.Match[str]) -> str:
    return str(json.loads(entity[1], strict=False) if entity[1] else entity[2])


def _text(content: object) -> str:
    """Returns the words of a message, without tool calls, their results and thinking."""
    match content:
        case str():
            return well_formed(_INJECTED.sub("", _ENTITY.sub(_shown, content))).strip()
        case list():
            return "\n\n".join(filter(None, map(_text, content)))
        case {"type": "text", "text": text} | {"content_type": "audio_transcription", "text": text}:
            return _text(text)
    return ""


def _content(chats: list[Chat], file: str) -> Content:
    chats = [chat for chat in chats if chat.turns]
    if not chats:
        raise Unreadable(_NO_CHAT)
    # A key in a tool's output is in no block, but committing the file would publish it.
    content = Content([], form="chat", has_secret=has_secret(file))
    if len(chats) == 1:
        content.title, content.published = chats[0].title, chats[0].started[:10]
        content.blocks += _spoken(chats[0], ())
        return content
    for chat in chats:
        title = squeeze(chat.title) or "Untitled"
        content.blocks += [Block("heading", title), *_spoken(chat, (title,))]
    return content


def _spoken(chat: Chat, headings: tuple[str, ...]) -> Iterator[Block]:
    for speaker, text, time in chat.turns:
        for block in markdown_blocks(text):
            yield replace(
                block,
                kind="caption" if block.kind == "heading" else block.kind,
                text=f"{speaker}: {block.text}" if block.kind == "paragraph" else block.text,
                headings=headings + block.headings,
                speaker=speaker,
                time=time or chat.started[:10],
            )
