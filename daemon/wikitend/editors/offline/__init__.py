"""The editor that needs no model: it reads by rule, and compares claims by their words."""

from wikitend.model.claim import Reading
from wikitend.model.docket import Docket, Rulings
from wikitend.model.document import Document


class OfflineEditor:
    name = "offline"
    is_model = False

    def read(self, document: Document, steer: str = "") -> Reading:
        from wikitend.editors.offline.reader import read_offline  # Its rules are slow to compile.

        return read_offline(document)

    def reconcile(self, docket: Docket) -> Rulings:
        from wikitend.editors.offline.compare import compare

        verdicts = (
            compare(each.new, old) for each in docket.comparisons for old in each.candidates
        )
        return Rulings(verdicts=tuple(filter(None, verdicts)))
