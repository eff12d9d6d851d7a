"""Defines the editor that asks a model. All that it sends has passed the privacy gate."""

from pathlib import Path

from wikitend.catalog.knowledge import Knowledge
from wikitend.core.claim import Reading
from wikitend.core.config import UserConfig
from wikitend.core.document import Document
from wikitend.core.reconcile import ReconcileRequest, ReconcileResult
from wikitend.editors.model.known_topics import known_topics
from wikitend.editors.model.reading import Reader
from wikitend.editors.model.reconciling import reconcile
from wikitend.errors import ModelUnavailable
from wikitend.llm.client import Client
from wikitend.llm.endpoint import configured_endpoint
from wikitend.privacy.gate import Gate

WITHOUT_A_MODEL = (
    "With no model, pages quote your sources. With one, they are written articles: run "
    "`wikitend connect`, or let your coding agent do it with `wikitend setup`."
)


class ModelEditor:
    is_model = True

    def __init__(
        self,
        client: Client,
        gate: Gate,
        knowledge: Knowledge | None = None,
        conventions: str | None = None,
    ) -> None:
        self._knowledge = knowledge
        self.client = client
        self.name = client.endpoint.model
        self._gate = gate
        self._conventions = conventions
        self._source = ""  # Read last, and so the one that is reconciled next.
        self._stopped = False

    def for_one_source(self, conventions: str | None) -> "ModelEditor":
        """Returns an editor for one source.

        If a batch read it, pass that batch's `conventions`: other ones would make other prompts,
        and the stored answers would not be found.
        """
        return ModelEditor(self.client, self._gate, self._knowledge, conventions)

    def stop(self) -> None:
        """Stops the work once the current call has ended. Another thread may call this."""
        self._stopped = True

    def reader(self, document: Document, steer: str = "") -> Reader:
        conventions = self._conventions
        if conventions is None:
            conventions = self._gate.reading_conventions()
        shown = self._gate.document(document)
        known: list[str] = []
        # A small model takes the names for the source's own subject.
        if self._knowledge and not self.client.endpoint.local:
            known = known_topics(self._knowledge, self._gate, shown)
        return Reader(self.client, shown, self._gate.pictures(shown), conventions, steer, known)

    def read(self, document: Document, steer: str = "") -> Reading:
        self._source = document.path
        return self.reader(document, steer).read(self._go_on)

    def reconcile(self, request: ReconcileRequest) -> ReconcileResult:
        self._go_on()
        return reconcile(self.client, self._gate.reconcile_request(request), self._source)

    def _go_on(self) -> None:
        if self._stopped:
            raise ModelUnavailable("The reading was stopped; it goes on at the next start.")
        self._gate.refuse_private(self._source)  # It may be marked so while it is being read.


def configured_editor(
    root: Path, user: UserConfig, gate: Gate, knowledge: Knowledge
) -> ModelEditor | None:
    """Returns the editor for the user's model, or None if none is set up."""
    if (endpoint := configured_endpoint(user)) is None:
        return None
    return ModelEditor(Client(root, endpoint, user.claude.daily_cap_dollars), gate, knowledge)
