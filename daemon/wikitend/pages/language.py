"""The fixed words of pages, such as headings, in the vault's language.

Code names each phrase by its English wording. `languages/CODE/wording.toml` translates it.
"""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent / "languages"
ENGLISH = "en"


@dataclass(frozen=True)
class Language:
    """The language in which a vault's pages are written."""

    code: str = ""  # Such as "en", "zh" or "pt-BR". With none, prose follows its sources.
    own_wording: Mapping[str, str] = field(default_factory=dict, hash=False)  # The user's.

    @property
    def shipped(self) -> str:
        """Returns the code of the shipped language that is nearest to this one."""
        code = self.code.lower().replace("_", "-").partition("-")[0]
        return code if code in _translations() else ENGLISH

    @property
    def readable(self) -> "Language":
        """Leaves out the user's own wording, for phrases that are read back from pages."""
        return Language(self.shipped)

    def say(self, english: str, **values: object) -> str:
        """Returns a phrase in this language, with its `{name}` places filled from `values`."""
        phrase = self.own_wording.get(english) or _translations()[self.shipped].get(
            english, english
        )
        for name, value in values.items():
            phrase = phrase.replace(f"{{{name}}}", str(value))
        return phrase

    def spellings(self, english: str) -> set[str]:
        """Returns every wording of a phrase, since pages may predate a change of language."""
        tables = (self.own_wording, *_translations().values())
        return {english, *(table[english] for table in tables if english in table)}


def shipped_languages() -> list[Language]:
    return [Language(code) for code in _translations()]


def any_wording(english: str) -> str:
    """Returns a pattern for a phrase in any shipped language."""
    return f"(?:{'|'.join(map(re.escape, sorted(Language().spellings(english))))})"


@cache
def _translations() -> dict[str, dict[str, str]]:
    files = FOLDER.glob("*/wording.toml")
    return {ENGLISH: {}} | {f.parent.name: tomllib.loads(f.read_text("utf-8")) for f in files}
