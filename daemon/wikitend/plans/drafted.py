"""An index of the texts that stand in for the catalog's pages while a plan runs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import Enum, auto

from wikitend.core import layout
from wikitend.markdown.links import name_of
from wikitend.markdown.properties import read_properties
from wikitend.pages.evidence import Evidence, evidence_in
from wikitend.pages.page_names import PageName, names_of
from wikitend.text.names import head_of, name_key


class By(Enum):
    """What a page can be looked up by."""

    FILE_NAME = auto()
    NAME_HEAD = auto()  # The first word of its title or of an alias.
    TOPIC_KEY = auto()  # A name or alias of a topic that it lists.
    TOPIC_LINK = auto()  # The file name that such a topic links to.
    ADDRESS = auto()  # Of a statement on it, or of one that it holds a verdict on.
    URL = auto()  # Of its source.


class DraftedPages:
    """Finds the pages that may bear on a question, so that a large draft answers as fast as any.

    `texts` may change between questions. Each version is read once.
    """

    def __init__(self, texts: Mapping[str, str | None]) -> None:
        self.texts = texts
        self._indexed: dict[str, str | None] = {}
        self._read: dict[str, tuple[Evidence, list[PageName]]] = {}
        # A page stays under the keys of its earlier versions, so callers check what they get.
        self._paths: dict[By, dict[str, set[str]]] = {by: defaultdict(set) for by in By}

    def paths(self, by: By, keys: Iterable[str]) -> list[str]:
        self._catch_up()
        indexed = self._paths[by]
        found = set().union(*filter(None, map(indexed.get, keys)))
        return sorted(path for path in found if self.texts.get(path) is not None)

    def evidence(self, by: By, keys: Iterable[str]) -> list[tuple[str, Evidence]]:
        return [(path, self._read[path][0]) for path in self.paths(by, keys)]

    def names(self, path: str) -> list[PageName]:
        self._catch_up()
        return self._read[path][1]

    def _catch_up(self) -> None:
        if self._indexed == self.texts:
            return
        for path, text in self.texts.items() - self._indexed.items():
            is_named = layout.within(path, layout.WIKI)
            names = names_of(path, read_properties(text or "")[0]) if is_named else []
            self._read[path] = evidence_in(path, text or ""), names
            for by, keys in _keys(path, *self._read[path]).items():
                indexed = self._paths[by]
                for key in keys:
                    indexed[key].add(path)
        self._indexed = dict(self.texts)


def _keys(path: str, evidence: Evidence, names: list[PageName]) -> dict[By, list[str]]:
    topics = [said.topic for said in evidence.contributions]
    compared = [end for verdict in evidence.verdicts for end in verdict.ends]
    return {
        By.FILE_NAME: [name_of(path)],
        By.URL: [evidence.source.url if evidence.source else ""],
        By.NAME_HEAD: [head_of(name.key) for name in names],
        By.TOPIC_LINK: [name_of(said.target) for said in evidence.contributions],
        By.TOPIC_KEY: [name_key(name) for topic in topics for name in (topic.name, *topic.aliases)],
        By.ADDRESS: [said.address for said in evidence.statements] + compared,
    }
