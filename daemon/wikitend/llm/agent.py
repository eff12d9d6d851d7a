"""Lets the user's own agent stand in for a model. It cannot be called, so it fetches requests.

Work that needs a model is run against an `AgentClient`. Answers that the agent gave before are
known to it, and the first request without one stops the work with `AwaitingAgent`. Once the agent
has replied, the work is run again from its start, and gets one request further.
"""

from pathlib import Path

from msgspec import Struct

from wikitend.core.config import Price
from wikitend.llm.client import Client, OnText
from wikitend.llm.endpoint import Endpoint
from wikitend.llm.faults import Invalid
from wikitend.llm.request import Prompt, Reply, Request

# The context is far below an agent's own, since a task must fit in the result of one tool.
AGENT = Endpoint("agent", "", False, 30_000, Price(0, 0), transport="agent")


class AwaitingAgent(Exception):
    """The work needs an answer to this request. No handler of faults catches this."""

    def __init__(self, key: str, purpose: str, request: Request) -> None:
        self.key = key
        self.purpose = purpose
        self.request = request


class Rejected(Exception):
    """The agent's reply failed its checks, and was not kept. `problem` says why."""

    def __init__(self, problem: str) -> None:
        self.problem = problem


class AgentClient(Client):
    """A client that calls no model, and knows only the replies that an agent has given."""

    def __init__(self, root: Path, replies: dict[str, str] | None = None) -> None:
        """`replies` are the agent's new ones, by key. Each is taken out when it is used."""
        super().__init__(root, AGENT, daily_cap=0)
        self.replies = dict(replies or {})

    def _answer(
        self, key: str, prompt: Prompt, shape: type[Struct] | None, on_text: OnText = bool
    ) -> Reply:
        if key not in self.replies:
            raise AwaitingAgent(key, prompt.purpose, self.request(prompt, shape))
        on_text(text := self.replies.pop(key))
        return Reply(text)

    def _answer_again(self, prompt: Prompt, shape: type[Struct], fault: Invalid) -> Reply:
        raise Rejected(fault.problem)
