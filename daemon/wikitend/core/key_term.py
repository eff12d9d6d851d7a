"""A name or phrase that a source tells about."""

from msgspec import Struct


class KeyTerm(Struct, array_like=True, gc=False):
    """A name or phrase, with the evidence that one source gives for it as a topic.

    The source's passages are given by their positions.
    """

    key: str  # The same for all its spellings.
    name: str
    is_name: bool = False
    is_phrase: bool = False  # It has more than one word.
    mentions: int = 0
    short_names: dict[str, str] = {}  # By key: a surname, or an acronym.
    is_marked: bool = False  # It has a heading, a table's row, a label or an acronym of its own.
    about: dict[int, float] = {}  # The passages that are about it, and how surely.
    named_in: list[int] = []  # All that name it.
    definition: int | None = None
    introduction: int | None = None  # It says what the thing does, where one expects a definition.
    as_subject: float = 0  # How likely it is to be the source's subject; 0 for most terms.
    share_of_title: float | None = None  # Of a subject in the title: how much of it, up to 1.
    rank: int = 0  # Among the source's terms, from 0.
    sample: int = 0  # A checksum of a passage about it. Sources that share one copy each other.

    @property
    def is_specific(self) -> bool:
        """Tells whether it is a phrase or a name, and so means the same in most sources."""
        return self.is_phrase or (self.is_name and not self.key.isupper())

    @property
    def is_defined(self) -> bool:
        return self.definition is not None
